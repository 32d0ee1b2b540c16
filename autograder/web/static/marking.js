function markByKeyboard(form) {
  const { points, comment } = form.elements;
  const criteria = [...form.querySelectorAll("[data-points]")];
  const addUp = () => {
    points.value = +criteria.reduce((sum, box) => sum + box.checked * box.dataset.points, 0).toFixed(6);
  };
  criteria.forEach((box) => box.addEventListener("change", addUp));
  form.querySelectorAll(".reuse").forEach((button) =>
    button.addEventListener("click", () => {
      if (!comment.value.includes(button.textContent)) {
        comment.value = [comment.value.trim(), button.textContent].filter(Boolean).join("\n");
      }
      comment.focus();
    }),
  );
  // One stray key would otherwise throw a written comment away.
  let isSaving = false;
  form.addEventListener("submit", () => (isSaving = true));
  addEventListener("beforeunload", (event) => {
    if (!isSaving && comment.value !== comment.defaultValue) event.preventDefault();
  });
  // Single keys get in the way of speech input and some screen readers.
  const shortcuts = document.getElementById("shortcuts");
  shortcuts.checked = localStorage.shortcuts !== "off";
  shortcuts.addEventListener("change", () => (localStorage.shortcuts = shortcuts.checked ? "on" : "off"));
  document.addEventListener("keydown", (event) => {
    const neighbour = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    // Points hold no letters, so those stay shortcuts there.
    const isTyping = event.target === comment || (event.target === points && !/^[cr]$/.test(event.key));
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey);
    const target = [...document.querySelectorAll("[data-key]")].find((node) => node.dataset.key === event.key);
    if (event.key === "Enter" && (!isPlain || !event.target.matches("a, button, summary, textarea"))) {
      form.requestSubmit();
    } else if (event.key === "Escape" && isTyping) {
      event.target.blur();
    } else if (neighbour && event.target.matches(".reuse")) {
      event.target[neighbour]?.focus();
    } else if (isTyping || !isPlain || !shortcuts.checked) {
      return;
    } else if (event.key === "0") {
      criteria.forEach((box) => (box.checked = false));
      addUp();
    } else if (target) {
      target.matches("a, [type=checkbox]") ? target.click() : (target.focus(), target.select?.());
    } else {
      return;
    }
    event.preventDefault();
  });
}

document.querySelectorAll("#marking").forEach(markByKeyboard);
