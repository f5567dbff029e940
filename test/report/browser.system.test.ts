// The report, the gate's page and the history's page in Chromium. Functions given to `evaluate` run in the page.
import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { sandbox } from '../support/croupier.ts';
import { obtainBrowser } from '../support/obtain-browser.ts';
import { makePages, PAGES } from './pages.ts';

const PHONE = { width: 360, height: 700 };
/** A4 inside the page's margins, in CSS pixels. */
const PAPER = { width: 680, height: 1009 };
/** All that these hold fits a phone. Every other page has something to scroll. */
const NARROW_PAGES = ['one point', 'one axis'];
const NO_NETWORK = [
  '--disable-background-networking',
  '--disable-quic',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND',
];

const endings = [];
const box = sandbox({}, (ending) => endings.push(ending));
let browser: Browser;

beforeAll(async () => {
  browser = await chromium.launch({ ...(await obtainBrowser()), args: ['--disable-gpu', ...NO_NETWORK] });
  await makePages(box);
}, 900_000);

afterAll(async () => {
  await browser?.close();
  for (const ending of endings) await ending();
});

/** How far the page reaches past the window, and for its figures the smallest text and the greatest height, in pixels. */
const measure = (page) =>
  page.evaluate(() => {
    const { scrollWidth, clientWidth } = document.documentElement;
    const figures = [...document.querySelectorAll('figure > svg')];
    const sizes = figures.flatMap((svg) => {
      const scale = svg.getScreenCTM().a;
      return [...svg.querySelectorAll('text')].map((text) => scale * Number.parseFloat(text.getAttribute('font-size')));
    });
    return {
      overhang: scrollWidth - clientWidth,
      smallestText: sizes.length > 0 ? Math.min(...sizes) : 0,
      tallest: Math.max(...figures.map((svg) => svg.getBoundingClientRect().height)),
    };
  });

const unfold = (page) => page.$$eval('details', (folds) => folds.map((fold) => fold.toggleAttribute('open', true)));

describe.each(Object.entries(PAGES))('the page of %s', (name, file) => {
  const url = pathToFileURL(box.path(file)).href;
  const [complaints, requests] = [[], []];
  let page: Page;

  beforeAll(async () => {
    page = await browser.newPage({ viewport: PHONE, offline: true });
    page.on('console', (message) => complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('request', (request) => requests.push(request.url()));
    await page.goto(url);
  });
  afterEach(() => Promise.all([page.emulateMedia({ media: 'screen' }), page.setViewportSize(PHONE)]));
  afterAll(() => page.close());

  test('loads with nothing on the console, no request and no script', async () => {
    expect({ complaints, requests }).toEqual({ complaints: [], requests: [url] });
    expect(await page.locator('script, img, iframe').count()).toBe(0);
  });

  test('has headings in order, links that lead somewhere, and a name for each figure and table', async () => {
    const { levels, lost, names } = await page.evaluate(() => ({
      levels: [...document.querySelectorAll('h1, h2, h3, h4')].map(({ tagName }) => Number(tagName[1])),
      lost: [...document.links].map(({ hash }) => hash).filter((hash) => !document.querySelector(hash)),
      names: [...document.querySelectorAll('figure > svg, table')].map((item) => item.closest('[role]')?.ariaLabel),
    }));
    expect(levels.filter((level, at) => level > (levels[at - 1] ?? 0) + 1)).toEqual([]);
    expect(lost).toEqual([]);
    expect(names.length).toBeGreaterThan(1);
    for (const label of names) expect(label).toMatch(/\w+ \w+/);
  });

  test('prints its short tables unfolded, and everything within the paper', async () => {
    await page.emulateMedia({ media: 'print' });
    await page.setViewportSize(PAPER);
    const { overhang, smallestText, tallest } = await measure(page);
    expect(overhang).toBe(0);
    expect(tallest).toBeLessThan(PAPER.height);
    // That is 5.25 points.
    expect(smallestText).toBeGreaterThan(7);
    const hidden = await page.$$eval('table', (tables) =>
      tables.filter((table) => !table.checkVisibility()).map((table) => table.tBodies[0].rows.length),
    );
    expect(hidden.filter((rows) => rows <= 60)).toEqual([]);
    const sheets = (await page.pdf({ format: 'A4' })).toString('latin1').match(/\/Type \/Page\b/g);
    expect(sheets.length).toBeLessThan(15);
  });

  test('is opened and scrolled by keyboard, from top to bottom, with the focus in sight', async () => {
    const stops = await page.locator('a, summary, .scroll').count();
    expect(stops).toBeGreaterThan(1);
    let above = 0;
    for (let stop = 0; stop < stops; stop++) {
      await page.keyboard.press('Tab');
      const { place, outline, top, closed } = await page.evaluate(() => {
        const focused = document.activeElement;
        return {
          place: [...document.querySelectorAll('a, summary, .scroll')].indexOf(focused),
          outline: getComputedStyle(focused).outline,
          top: focused.getBoundingClientRect().top + scrollY,
          closed: focused.matches('details:not([open]) > summary'),
        };
      });
      expect([place, outline]).toEqual([stop, expect.stringContaining('solid 2px')]);
      expect(top).toBeGreaterThanOrEqual(above);
      above = top;
      if (closed) await page.keyboard.press('Enter');
    }
  });

  test('lets the keyboard scroll each table and figure that is wider than a phone', async () => {
    await unfold(page);
    const wide = await page.$$eval('table, figure > svg', (items) =>
      items.flatMap((item, at) => (item.getBoundingClientRect().right > innerWidth ? [at] : [])),
    );
    expect(wide.length === 0).toBe(NARROW_PAGES.includes(name));
    for (const at of wide) {
      const item = page.locator('table, figure > svg').nth(at);
      const region = item.locator('..');
      expect(await region.getAttribute('tabindex')).toBe('0');
      await region.press('ArrowRight');
      await expect.poll(() => region.evaluate(({ scrollLeft }) => scrollLeft), { timeout: 10_000 }).toBeGreaterThan(0);
    }
  });

  test('fits a phone with everything unfolded, and its figures can be read there', async () => {
    await unfold(page);
    const { overhang, smallestText } = await measure(page);
    expect(overhang).toBe(0);
    expect(smallestText).toBeGreaterThan(7.3);
  });
});

test.each([
  ['one point', ['1 point. 20 replications.', 'responseTime\ts\t20'], 'Estimates'],
  ['one axis', ['4 points, varying load', 'Estimates (4 rows)', 'Response time (s)'], 'Comparisons with'],
  [
    'three axes',
    ['serversPerRack = 4', 'Against first-come in response time, round-robin is', 'Robustness along load'],
    'Shows ',
  ],
  [
    'failures and a figure that is left out',
    ['not a complete answer', '1 replication failed at load = 0.8', "open '…/long", 'could not be drawn'],
    '/home/ann',
  ],
  ['3,000 points', ['Shows 1,800 of 3,000 points', 'Estimates (the first 300 of 3,000 rows)'], '0.02\t'],
])('the report of %s says at once what it holds', async (name, said, unsaid) => {
  const page = await browser.newPage({ offline: true });
  await page.goto(pathToFileURL(box.path(PAGES[name])).href);
  const text = await page.locator('main').innerText();
  await page.close();
  for (const words of said) expect(text).toContain(words);
  expect(text).not.toContain(unsaid);
});
