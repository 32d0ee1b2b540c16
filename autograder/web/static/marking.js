// Keeps the points equal to the ticked lines plus the adjustment, whichever of them is changed.
function addUpPoints(form) {
  const { points, adjustment } = form.elements;
  if (!adjustment) return;
  const lines = [...form.querySelectorAll("[data-points]")];
  const number = (text) => +text.replace(",", ".").replace("−", "-");
  const sum = () => lines.reduce((total, box) => total + box.checked * box.dataset.points, 0);
  const hasTicks = () => lines.some((box) => box.checked);
  const addUp = () => {
    const total = Math.max(0, sum() + number(adjustment.value));
    if (!adjustment.value && !hasTicks()) points.value = form.elements["bare-points"]?.value ?? "";
    else points.value = isNaN(total) ? "" : +total.toFixed(6);
  };
  // Points that were typed with nothing ticked are no adjustment, so the first tick replaces them.
  let isBare = "unsaved" in form.dataset && !hasTicks();
  [adjustment, ...lines].forEach((field) =>
    field.addEventListener("input", () => {
      if (isBare && field !== adjustment) adjustment.value = "";
      isBare = false;
      addUp();
    }),
  );
  points.addEventListener("input", () => {
    isBare = !hasTicks();
    const rest = number(points.value) - sum();
    adjustment.value = !points.value || isNaN(rest) ? "" : +rest.toFixed(6);
  });
  addUp();
}

function commentOnLines(listing) {
  listing.classList.add("commentable");
  listing.addEventListener("click", (event) => {
    const lines = [...listing.querySelectorAll(":scope > span")];
    const line = lines.find((one) => one.contains(event.target));
    if (!line || !getSelection().isCollapsed) return;
    if (!line.nextElementSibling?.matches("label")) {
      const number = lines.indexOf(line) + 1;
      const label = Object.assign(document.createElement("label"), { className: "line-comment" });
      const field = Object.assign(document.createElement("textarea"), { name: `at:${listing.dataset.file}:${number}` });
      field.setAttribute("form", "marking");
      label.append(`Comment on line ${number}`, field);
      line.after(label);
    }
    line.nextElementSibling.querySelector("textarea").focus();
  });
}

// An earlier comment goes into the comment that was last written in: the mark's own, or one on a line.
function offerComments(form) {
  const search = document.getElementById("find-comment");
  const bank = form.querySelector(".bank");
  if (!bank) return;
  let field = form.elements.comment;
  document.addEventListener("focusin", (event) => event.target.matches("textarea") && (field = event.target));
  bank.addEventListener("click", ({ target }) => {
    if (!target.matches(".reuse")) return;
    if (!field.value.includes(target.textContent)) {
      field.value = [field.value.trim(), target.textContent].filter(Boolean).join("\n");
    }
    field.focus();
  });
  let searching = Promise.resolve();
  const find = async (text) => {
    const found = await (await fetch(`${form.dataset.comments}?${new URLSearchParams({ find: text })}`)).json();
    const offer = (textContent) =>
      Object.assign(document.createElement("button"), { type: "button", className: "reuse", textContent });
    if (text === search.value) bank.replaceChildren(...(found.length ? found.map(offer) : ["No comment fits."]));
  };
  search.addEventListener("input", () => (searching = find(search.value)));
  form.addEventListener("keydown", async (event) => {
    const isPlainEnter = event.key === "Enter" && !event.ctrlKey && !event.metaKey;
    if (event.target === search && (isPlainEnter || event.key === "ArrowDown")) {
      event.preventDefault();
      event.stopPropagation();
      await searching;
      bank.firstElementChild?.[isPlainEnter ? "click" : "focus"]();
    } else if (event.target.matches(".reuse") && /^Arrow(Up|Down)$/.test(event.key)) {
      event.preventDefault();
      (event.key === "ArrowUp" ? (event.target.previousElementSibling ?? search) : event.target.nextElementSibling)?.focus();
    }
  });
}

// Returns a function that says whether the page may be left, and if not, tells the marker why.
function keepUnsavedWork(form) {
  const state = () => JSON.stringify([...new FormData(form)].filter(([, value]) => value));
  const stored = "unsaved" in form.dataset ? null : state();
  let isLeaving = false;
  form.addEventListener("submit", () => (isLeaving = true));
  addEventListener("beforeunload", (event) => !isLeaving && state() !== stored && event.preventDefault());
  const discard = document.getElementById("discard");
  discard.addEventListener("click", () => ((isLeaving = true), location.assign(form.action)));
  return () => (discard.hidden = document.getElementById("unsaved").hidden = state() === stored);
}

function markByKeyboard(form, mayLeave) {
  const { points, adjustment } = form.elements;
  const lines = [...form.querySelectorAll("[data-points]")];
  const givePoints = (text) => {
    points.value = text;
    points.dispatchEvent(new Event("input"));
  };
  // Single keys get in the way of speech input and some screen readers.
  const shortcuts = document.getElementById("shortcuts");
  shortcuts.checked = localStorage.shortcuts !== "off";
  shortcuts.addEventListener("change", () => (localStorage.shortcuts = shortcuts.checked ? "on" : "off"));
  // The digits just pressed and the ticks before them, in case they turn out to start a number such as 2.5.
  let run = null;
  document.addEventListener("keydown", (event) => {
    const { key, target, timeStamp } = event;
    // Points hold no letters, so those stay shortcuts there.
    const isNumber = target === points || target === adjustment;
    const isTyping = target.matches("textarea, select, input:not([type=checkbox])") && !(isNumber && /^[crp]$/.test(key));
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey);
    const control = [...document.querySelectorAll("[data-key]")].find((node) => node.dataset.key === key);
    const before = run && timeStamp - run.at < 2000 ? run : { digits: "", ticks: lines.map((box) => box.checked) };
    if (key !== "Shift") run = null;
    if (key === "Enter" && (!isPlain || !target.matches("a, button, summary, textarea"))) {
      form.requestSubmit();
    } else if (key === "Escape" && isTyping) {
      target.blur();
    } else if (isTyping || !isPlain || !shortcuts.checked) {
      return;
    } else if (/^[.,]$/.test(key) || (/^\d$/.test(key) && !lines.length)) {
      lines.forEach((box, index) => (box.checked = before.ticks[index]));
      points.focus();
      givePoints(before.digits + key);
    } else if (/^\d$/.test(key)) {
      run = { ...before, digits: before.digits + key, at: timeStamp };
      if (key === "0") lines.forEach((box) => (box.checked = false)), givePoints("0");
      else control?.click();
    } else if (control?.matches("a")) {
      if (mayLeave()) control.click();
    } else if (control) {
      control.focus();
      if (control.matches("input")) control.select();
    } else {
      return;
    }
    event.preventDefault();
  });
}

document.querySelectorAll("#marking").forEach((form) => {
  document.querySelectorAll(".marking [data-needs-script]").forEach((part) => (part.hidden = false));
  document.querySelectorAll(".marking [data-file]").forEach(commentOnLines);
  addUpPoints(form);
  offerComments(form);
  markByKeyboard(form, keepUnsavedWork(form));
});
