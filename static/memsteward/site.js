// Conveniences only: every page works without this file.
document.documentElement.classList.add("scripted");

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const framed = document.documentElement.classList.toggle("framed", window.top !== window);
const sharing = framed ? "samesite=none; secure; partitioned" : "samesite=lax";
document.cookie = `memsteward_zone=${encodeURIComponent(zone)}; path=/; max-age=31536000; ${sharing}`;

document.addEventListener("DOMContentLoaded", () => {
  const nav = document.querySelector(".side nav");
  const current = nav?.querySelector("[aria-current]");
  if (current) nav.scrollTo(current.offsetLeft - nav.clientWidth / 3, current.offsetTop - nav.clientHeight);
});

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  // The clipboard exists only on HTTPS and localhost. Elsewhere the text is at least selected.
  await navigator.clipboard?.writeText(source.textContent);
  if (navigator.clipboard) button.textContent = button.dataset.copied;
});

document.addEventListener("click", (event) => event.target.closest("[data-print]") && print());

// On a fast network, the second half of a double tap would land on the button that replaced the first.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form[method=post] button")) event.preventDefault();
});

// A key clicks the element that names it, unless someone is typing.
document.addEventListener("keydown", (event) => {
  const typing = event.target.closest("input:not([type=checkbox]), textarea, select");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (localStorage.getItem("shortcuts") === "off") return;
  const key = event.key.toLowerCase();
  const current = document.querySelector("[data-queue] > [aria-current]");
  const inQueue = {
    j: current?.nextElementSibling?.querySelector("a"),
    k: current?.previousElementSibling?.querySelector("a"),
    x: current?.querySelector("input"),
  };
  // While the next proposal loads, a decision would land on the one that is being left.
  const target = inQueue[key] ?? document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!target || document.querySelector("[data-queue] .htmx-request")) return;
  event.preventDefault();
  target.click();
});

// Only the proposal is swapped, so that the ticks beside it stay.
document.addEventListener("htmx:afterSwap", () => {
  const proposal = document.getElementById("proposal");
  const row = document.getElementById(`row-${proposal?.dataset.review}`)?.parentElement;
  if (!row || row.hasAttribute("aria-current")) return;
  document.querySelector("[data-queue] > [aria-current]")?.removeAttribute("aria-current");
  row.setAttribute("aria-current", "true");
  proposal.scrollIntoView({ block: "nearest" });
});

document.addEventListener("click", (event) => {
  const boxes = event.target.closest("[data-tick-all]")?.form.querySelectorAll("[name=review]") ?? [];
  const checked = ![...boxes].every((box) => box.checked);
  for (const box of boxes) box.checked = checked;
});

document.addEventListener("change", (event) => {
  // Not for typed fields: a date "changes" with every digit of its year.
  if (event.target.matches("[data-filters] select")) event.target.form.requestSubmit();
  if (event.target.matches("[data-shortcuts]")) localStorage.setItem("shortcuts", event.target.checked ? "on" : "off");
});

document.addEventListener("htmx:load", () => {
  const box = document.querySelector("[data-shortcuts]");
  if (box) box.checked = localStorage.getItem("shortcuts") !== "off";
});

function showFailure(words) {
  const failure = document.getElementById("failure");
  // A poll that keeps failing is announced once.
  if (failure.textContent !== words) failure.textContent = words;
  failure.hidden = !words;
}

// Only a request that got no answer is blamed on the connection. An answer gives its own reason.
document.addEventListener("htmx:sendError", () => showFailure(document.getElementById("failure").dataset.offline));
document.addEventListener("htmx:responseError", (event) => {
  const page = new DOMParser().parseFromString(event.detail.xhr.responseText, "text/html");
  const reason = page.querySelector("main [role=alert]")?.textContent;
  showFailure(reason || document.getElementById("failure").dataset.refused);
});
document.addEventListener("htmx:afterRequest", (event) => event.detail.successful && showFailure(""));

// A session that has ended answers with the sign-in page, which belongs in the window, not in a fragment.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (new URL(event.detail.xhr.responseURL).pathname.startsWith("/accounts/")) {
    event.detail.shouldSwap = false;
    location.reload();
  }
});
