// Keeps a server-rendered page current by fetching it again. Every word and age comes from the server.
import { patch } from "./patch.js";

const EVERY_MS = 1000;
const EVERY_MS_WHILE_HIDDEN = 15000; // often enough for the count in the tab's title
const REST_PER_WORK = 10; // a page that is slow to render must not keep the exporter busy
const LONGEST_REST_MS = 5000;
const PATIENCE_MS = 4000;
const GIVE_UP_MS = 30000;
const FILTERS = "filters";

const main = document.getElementById("main");
const banner = document.getElementById("offline");
const connection = document.getElementById("connection");
const fetchedFragments = new WeakSet();
let timer;
let request;

async function fetchPage(address, signal) {
  const response = await fetch(address, { signal, headers: { Accept: "text/html" } });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return { status: response.status, page };
}

async function refresh() {
  clearTimeout(timer);
  request?.abort();
  const mine = (request = new AbortController());
  const began = performance.now();
  const warning = setTimeout(showOffline, isReading(document) ? GIVE_UP_MS : PATIENCE_MS);
  const giveUp = setTimeout(() => mine.abort(), GIVE_UP_MS);
  const answer = await fetchPage(location.href, mine.signal).catch(() => null);
  clearTimeout(warning);
  clearTimeout(giveUp);
  if (mine !== request) return;

  timer = setTimeout(refresh, restAfter(answer?.page, performance.now() - began));
  const fresh = answer?.page.getElementById("main");
  if (answer?.status === 401) showOffline("The exporter no longer accepts this browser's token. Reload to enter it.");
  else if (fresh) showFresh(fresh, answer.page.title);
  else showOffline();
}

// The exporter reads a long log only while it is asked, and the last of those answers takes the longest.
function isReading(page) {
  return Boolean(page?.getElementById("reading"));
}

function restAfter(page, workMs) {
  if (isReading(page)) return 0;
  if (document.hidden) return EVERY_MS_WHILE_HIDDEN;
  return Math.min(LONGEST_REST_MS, Math.max(EVERY_MS, REST_PER_WORK * workMs));
}

function showFresh(fresh, title) {
  patch(main, fresh);
  document.title = title;
  showOnline();
}

function showOnline() {
  document.body.dataset.connection = "live";
  connection.textContent = "Live";
  banner.hidden = true;
  for (const slot of main.querySelectorAll("[data-fragment]")) {
    if (!fetchedFragments.has(slot)) fillFragment(slot, slot.dataset.fragment);
  }
}

function showOffline(cause = "The exporter is not answering.") {
  const message = `${cause} This is how things stood at ${main.dataset.rendered}; the sessions may have moved on.`;
  if (banner.textContent !== message) banner.textContent = message;
  banner.hidden = false;
  if (document.body.dataset.connection !== "lost") document.title = `Not updating · ${document.title}`;
  document.body.dataset.connection = "lost";
  connection.textContent = "Not updating";
  for (const age of main.querySelectorAll("[data-at]")) age.textContent = age.dataset.at;
}

async function fillFragment(slot, address) {
  fetchedFragments.add(slot);
  slot.ariaBusy = "true";
  const answer = await fetchPage(address).catch(() => null);
  const advice = answer?.page.getElementById("advice");
  slot.ariaBusy = "false";
  if (!advice) return; // the link that is there still leads to it
  if (slot.firstElementChild.id === advice.id) patch(slot.firstElementChild, advice);
  else slot.replaceChildren(advice);
}

// Changes only the named parameters. The rest come from the address, since the page may be a choice behind it.
function choose(names, chosen) {
  const address = new URL(location);
  for (const name of names) {
    if (chosen.get(name)) address.searchParams.set(name, chosen.get(name));
    else address.searchParams.delete(name);
  }
  history.pushState(null, "", address);
  followAddress();
}

function followAddress() {
  keepFilters();
  refresh();
}

// Makes the menus agree with the address, and remembers it for the way back from a session.
function keepFilters() {
  if (!document.getElementById("sessions-heading")) return;
  const chosen = new URLSearchParams(location.search);
  for (const menu of main.querySelectorAll("select")) menu.value = chosen.get(menu.name) ?? "";
  sessionStorage.setItem(FILTERS, location.search);
}

function onClick(event) {
  const link = event.target.closest("a");
  if (link?.id === "all-sessions") link.search = sessionStorage.getItem(FILTERS) ?? "";
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const slot = link.closest("[data-fragment]");
  if (slot && "refetch" in link.dataset) fillFragment(slot, link.href);
  else if (link.dataset.sets) choose(link.dataset.sets.split(" "), new URLSearchParams(link.search));
  else return;
  event.preventDefault();
}

function onChange({ target }) {
  if (target.dataset.sets) choose([target.dataset.sets], new FormData(target.form));
}

// The cookie has the token by now. Out of the address, it is not copied along with a link.
const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

if ("live" in main.dataset) {
  main.addEventListener("click", onClick);
  main.addEventListener("change", onChange);
  addEventListener("popstate", followAddress);
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  showOnline();
  timer = setTimeout(refresh, restAfter(document, 0));
  keepFilters();
}
