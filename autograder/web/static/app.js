// Conveniences only: every page works without this file.
"use strict";

function signInFromLink() {
  const form = document.getElementById("sign-in");
  if (!form || location.hash.length < 2) return;
  form.elements.link.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  form.submit();
}

function replaceKeepingPlace(part, fresh) {
  const focused = part.contains(document.activeElement) && document.activeElement;
  const across = part.querySelector(".scroll")?.scrollLeft;
  part.replaceWith(fresh);
  if (across) fresh.querySelector(".scroll").scrollLeft = across;
  if (!focused) return;
  const twin = [...fresh.querySelectorAll(focused.localName)].find(
    (node) => node.getAttribute("href") === focused.getAttribute("href") && node.className === focused.className,
  );
  twin?.focus({ preventScroll: true });
}

async function poll(delay) {
  if (!document.querySelector("[data-poll]")) return;
  await new Promise((resolve) => setTimeout(resolve, delay));
  try {
    const response = await fetch(location.href);
    // Signed out meanwhile.
    if (response.redirected) return location.reload();
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const news = page.querySelector("[data-announce]")?.textContent;
    const isNews = news && news !== document.querySelector("[data-announce]")?.textContent;
    for (const part of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(part.id);
      if (!fresh || fresh.outerHTML === part.outerHTML) continue;
      if (part.options) [...part.options].forEach((option, index) => (option.text = fresh.options[index].text));
      else replaceKeepingPlace(part, fresh);
    }
    if (isNews) document.getElementById("announcer").textContent = news;
  } catch {
    // The server may be restarting.
  }
  poll(Math.min(delay * 1.3, 4000));
}

function sendOnce(event) {
  const form = event.target;
  const question = form.dataset.confirm;
  if (form.method !== "post" || "repeatable" in form.dataset) return;
  if (form.ariaBusy || (question && !confirm(question))) return event.preventDefault();
  form.ariaBusy = "true";
  // A stopped upload fires no event, so the form must come back by itself.
  setTimeout(() => (form.ariaBusy = null), 3000);
}

function acceptDrops(zone) {
  const input = zone.querySelector("input");
  const checkSize = () => {
    const most = input.dataset.mostMb;
    const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
    input.setCustomValidity(most && size > most * 2 ** 20 ? `That is larger than ${most} MB.` : "");
  };
  input.addEventListener("change", checkSize);
  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    input.files = event.dataTransfer.files;
    checkSize();
    if (input.files.length > 1 && !input.multiple) input.setCustomValidity("Drop one file. To hand in several, zip them.");
  });
}

// A refused form is answered at the form's address, which cannot be reloaded or polled.
const address = document.querySelector("main").dataset.address;
if (address) history.replaceState(null, "", address);
signInFromLink();
addEventListener("hashchange", signInFromLink);
poll(200);
document.querySelectorAll(".drop").forEach(acceptDrops);
addEventListener("submit", sendOnce);
// A file that misses its target would otherwise replace the page.
for (const kind of ["dragover", "drop"]) {
  addEventListener(kind, (event) => {
    if (event.dataTransfer.types.includes("Files") && event.target.type !== "file") event.preventDefault();
  });
}
document.querySelectorAll("[data-back]").forEach((link) =>
  link.addEventListener("click", (event) => history.length > 1 && (event.preventDefault(), history.back())),
);
