// Conveniences only: every page works without this file.
document.documentElement.classList.add("scripted");

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const framed = document.documentElement.classList.toggle("framed", window.top !== window);
const sharing = framed ? "samesite=none; secure; partitioned" : "samesite=lax";
document.cookie = `memsteward_zone=${encodeURIComponent(zone)}; path=/; max-age=31536000; ${sharing}`;

document.addEventListener("DOMContentLoaded", () => {
  for (const current of document.querySelectorAll(":is(.side nav, .parts) > [aria-current]")) {
    current.parentElement.scrollLeft = current.offsetLeft - current.parentElement.clientWidth / 3;
  }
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
  const typing = event.target.closest("input:not([type=checkbox]), textarea, select, .finder");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (localStorage.getItem("shortcuts") === "off") return;
  const key = event.key.toLowerCase();
  const current = document.querySelector("[data-queue] > [aria-current]");
  const inQueue = {
    j: (current ? current.nextElementSibling : document.querySelector("[data-queue] > *"))?.querySelector("a"),
    "/": document.getElementById("finder"),
    k: current?.previousElementSibling?.querySelector("a"),
    x: current?.querySelector("input"),
  };
  // While the next proposal loads, a decision would land on the one that is being left.
  const target = inQueue[key] ?? document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!target || document.querySelector("[data-queue] .htmx-request")) return;
  event.preventDefault();
  target.matches("#finder") ? target.select() : target.click();
});

document.addEventListener("keydown", (event) => {
  const box = document.getElementById("finder");
  if (box && event.key === "k" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    box.select();
  }
  if (!event.target.closest(".finder") || event.isComposing) return;
  const stops = [box, ...document.querySelectorAll("#hits a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
  if (event.key === "Escape") event.target.blur();
  // The list may still be of fewer letters, so Enter asks again, and then opens the first.
  const goes = event.key === "Enter" && event.target === box;
  if (goes) htmx.trigger(box, "go");
  if (step || goes) event.preventDefault();
});

document.addEventListener("htmx:afterSwap", (event) => {
  if (event.detail.requestConfig.triggeringEvent?.type === "go") document.querySelector("#hits a")?.click();
});

// Dragging over a timeline chooses the period from the first bar to the last. A click on one is its own link.
let brushed;
const barsTo = (last) => {
  const bars = [...brushed.ownerSVGElement.querySelectorAll("[data-since]")];
  const [from, to] = [bars.indexOf(brushed), bars.indexOf(last)].sort((a, b) => a - b);
  bars.forEach((bar, at) => bar.classList.toggle("brushed", from <= at && at <= to));
};
document.addEventListener("pointerdown", (event) => {
  brushed = event.target.closest("[data-brush] [data-since]");
  if (!brushed) return;
  event.preventDefault();
  event.target.releasePointerCapture(event.pointerId);
});
document.addEventListener("pointerover", (event) => {
  const bar = event.target.closest("[data-brush] [data-since]");
  if (brushed && bar) barsTo(bar);
});
document.addEventListener("pointerup", () => {
  const bars = [...document.querySelectorAll(".brushed")];
  brushed = null;
  if (bars.length < 2) return;
  const address = new URL(bars[0].getAttribute("href"), location);
  address.searchParams.set("until", bars.at(-1).dataset.until);
  location.assign(address);
});

// Only the panel is swapped, so that the ticks beside it stay.
document.addEventListener("htmx:afterSwap", () => {
  const panel = document.getElementById("panel");
  const row = document.getElementById(`row-${panel?.dataset.shows}`)?.closest("[data-queue] > *");
  if (!row || row.hasAttribute("aria-current")) return;
  document.querySelector("[data-queue] > [aria-current]")?.removeAttribute("aria-current");
  row.setAttribute("aria-current", "true");
  for (const each of [row, panel]) each.scrollIntoView({ block: "nearest" });
});

document.addEventListener("click", (event) => {
  if (!event.target.closest("a")) event.target.closest("tbody[data-queue] > tr")?.querySelector("a").click();
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-tick-all]");
  const boxes = [...(button?.form.querySelectorAll(`[name=${button.dataset.tickAll}]`) ?? [])];
  const checked = !boxes.every((box) => box.checked);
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
