"use strict";

const PAGE_ROWS = 25;
const SLIDER_STEPS = 100;
const formatCount = (count) => count.toLocaleString("en");

/** A table's filters, order and paging. Charts follow it through `listeners`. */
class Listing {
  constructor(section, controls, data) {
    this.data = data;
    this.controls = controls;
    this.body = section.querySelector("tbody");
    this.headers = [...section.querySelectorAll("thead th:not(.open)")];
    this.rows = [...this.body.rows];
    this.texts = this.rows.map((_, row) => this.cells(row).join(" ").toLowerCase());
    this.order = this.rows.map((_, row) => row);
    this.passes = this.rows.map(() => true);
    this.limit = PAGE_ROWS;
    this.listeners = [];
    this.search = controls.querySelector("[type=search]");
    this.sliders = [...controls.querySelectorAll("[type=range]")].map((input) => this.slider(input));
    this.more = section.querySelector(".more");

    controls.addEventListener("input", () => this.filter());
    this.more.addEventListener("click", () => { this.limit *= 4; this.show(); });
    this.headers.forEach((header, column) => header.firstElementChild.addEventListener("click", () => this.sort(column)));
    this.body.addEventListener("click", (event) => {
      if (data.cases.length && getSelection().isCollapsed) this.open(this.rows.indexOf(event.target.closest("tr")));
    });
    this.filter();
  }

  cells(row) {
    return this.headers.map((_, column) => this.rows[row].cells[column].textContent);
  }

  number(row, column) {
    return parseFloat(this.rows[row].cells[column].dataset.n);
  }

  describe(row) {
    return this.data.descriptions[row] ?? this.cells(row).slice(0, 2).join(": ");
  }

  /** A slider moves through the values by rank, so that it is as useful among the many small as among the few large. */
  slider(input) {
    const values = this.rows.map((_, row) => this.number(row, input.dataset.column));
    const ranked = values.filter((value) => !Number.isNaN(value)).sort((a, b) => a - b);
    return { input, values, least: () => ranked[Math.round((input.value / SLIDER_STEPS) * (ranked.length - 1))] };
  }

  filter() {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const moved = this.sliders.filter(({ input }) => input.value > 0).map(({ values, least }) => [values, least()]);
    this.passes = this.texts.map(
      (text, row) => words.every((word) => text.includes(word)) && moved.every(([values, least]) => values[row] >= least),
    );
    for (const { input, least } of this.sliders) {
      const share = input.dataset.kind === "share";
      const text = input.value > 0 ? `${+(least() * (share ? 100 : 1)).toPrecision(3)}${share ? "%" : ""}` : "any";
      input.previousElementSibling.value = text;
      input.setAttribute("aria-valuetext", text);
    }
    this.filtered = words.length + moved.length > 0;
    this.controls.classList.toggle("active", this.filtered);
    this.limit = PAGE_ROWS;
    this.show();
    this.listeners.forEach((listener) => listener());
  }

  sort(column) {
    const header = this.headers[column];
    const numeric = !header.matches(".text, .items, .id, .ids, .time");
    const descending = header.ariaSort ? header.ariaSort === "ascending" : numeric;
    this.headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.ariaSort = descending ? "descending" : "ascending";
    const keys = this.rows.map((row, at) => (numeric ? this.number(at, column) : row.cells[column].textContent));
    const compare = numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    const blank = (key) => key === "" || Number.isNaN(key);
    this.order.sort((a, b) => blank(keys[a]) - blank(keys[b]) || compare(keys[a], keys[b]) * (descending ? -1 : 1) || a - b);
    this.body.append(...this.order.map((row) => this.rows[row]));
    this.show();
  }

  show() {
    let matches = 0;
    for (const row of this.order) {
      matches += this.passes[row];
      this.rows[row].hidden = !this.passes[row] || matches > this.limit;
    }
    this.controls.querySelector(".matches").textContent = `${formatCount(matches)} of ${formatCount(this.rows.length)} rows`;
    this.more.hidden = matches <= this.limit;
    this.more.textContent = `Show more (${formatCount(matches - this.limit)} not shown)`;
  }

  open(row) {
    if (!this.rows[row]) return;
    const dialog = document.querySelector("dialog");
    const element = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });
    const [cases, total, title] = [this.data.cases[row] ?? [], this.data.counts[row], this.describe(row)];
    const facts = this.cells(row).map((text, column) => [this.headers[column].textContent, text]);
    dialog.querySelector("h2").textContent = title;
    dialog.querySelector("dl").replaceChildren(
      ...facts.filter(([, text]) => text && text !== title).flatMap(([name, text]) => [element("dt", name), element("dd", text)]),
    );
    dialog.querySelector(".count").textContent = !cases.length ? ""
      : cases.length < total ? `${formatCount(cases.length)} of its ${formatCount(total)} ${this.data.name}; an export lists them all:`
      : `Its ${this.data.name} (${formatCount(total)}):`;
    dialog.querySelector(".cases").replaceChildren(...cases.map((id) => element("li", id)));
    dialog.querySelector(".cases").classList.toggle("wide", cases.some((text) => text.length > 24));
    dialog.querySelector(".cases").hidden = !cases.length;
    dialog.showModal();
  }
}
