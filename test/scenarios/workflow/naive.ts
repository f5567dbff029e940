// The planning rules read literally, with no regard for speed. Times are whole seconds, and an edge costs its bytes.

const range = (count) => Array.from({ length: count }, (_, index) => index);
const highest = (values) => Math.max(0, ...values);
const byKeys = (keys) => (a, b) =>
  keys(a)
    .map((key, at) => key - keys(b)[at])
    .find((gap) => gap !== 0) ?? 0;
const overlaps = (bookings, start, end) => bookings.some((booking) => booking.start < end && start < booking.end);

function memoised(compute) {
  const known = [];
  return (task) => {
    known[task] ??= compute(task);
    return known[task];
  };
}

export function naiveGraph({ runtimes, edges: { from, to, bytes } }) {
  const edges = from.map((parent, edge) => ({ parent, child: to[edge], cost: bytes[edge] }));
  const tasks = range(runtimes.length);
  const into = memoised((task) => edges.filter(({ child }) => child === task));
  const outOf = memoised((task) => edges.filter(({ parent }) => parent === task));
  const before = memoised((task) => highest(into(task).map(({ parent }) => before(parent) + runtimes[parent])));
  const after = memoised((task) => highest(outOf(task).map(({ child }) => after(child) + runtimes[child])));
  const through = (task) => before(task) + runtimes[task] + after(task);
  return { runtimes, edges, tasks, into, outOf, through, criticalPath: highest(tasks.map(through)) };
}

/** Returns each task's { processor, start, end }. */
export function naiveSchedule({ runtimes, tasks, into, outOf, through, criticalPath }, scheduler, processors) {
  const rank = memoised((task) => runtimes[task] + highest(outOf(task).map(({ child, cost }) => cost + rank(child))));
  const level = memoised((task) => highest(into(task).map(({ parent }) => level(parent) + 1)));
  const priority = (task) =>
    scheduler === 'heft' ? [-rank(task), task] : [level(task), criticalPath - through(task), task];
  const placed = [];
  const bookings = range(processors).map(() => []);
  for (const task of tasks.toSorted(byKeys(priority))) {
    const options = bookings.map((booked, processor) => {
      const arrival = ({ parent, cost }) => placed[parent].end + (placed[parent].processor === processor ? 0 : cost);
      const free = highest(booked.map(({ end }) => end));
      let start = highest(into(task).map(arrival));
      if (scheduler === 'msmd') start = Math.max(start, free);
      while (overlaps(booked, start, start + runtimes[task])) start++;
      return { processor, start, end: start + runtimes[task], idle: scheduler === 'msmd' ? start - free : 0 };
    });
    const [{ processor, start, end }] = options.sort(byKeys((option) => [option.start, option.idle, option.processor]));
    placed[task] = { processor, start, end };
    bookings[processor].push(placed[task]);
  }
  return placed;
}

export function naiveSearch(graph, scheduler, target) {
  let low = Math.ceil(graph.runtimes.reduce((sum, each) => sum + each) / target);
  let high = graph.tasks.length;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (naiveSchedule(graph, scheduler, middle).every(({ end }) => end <= target)) high = middle;
    else low = middle + 1;
  }
  return low;
}

const dispatchOrder = (placed) => range(placed.length).sort(byKeys((task) => [placed[task].start, task]));

export function naiveSlack({ tasks, outOf }, placed) {
  const planEnd = highest(placed.map(({ end }) => end));
  const order = dispatchOrder(placed);
  const followers = (task) => {
    const { processor, start, end } = placed[task];
    const next = order.find((other) => placed[other].processor === processor && placed[other].start > start);
    return [...outOf(task), ...(next === undefined ? [] : [{ child: next, cost: 0 }])].map(({ child, cost }) => ({
      child,
      gap: placed[child].start - end - (placed[child].processor === processor ? 0 : cost),
    }));
  };
  const least = (task, value) =>
    followers(task).length === 0 ? planEnd - placed[task].end : Math.min(...followers(task).map(value));
  const total = memoised((task) => least(task, ({ child, gap }) => gap + total(child)));
  return { direct: tasks.map((task) => least(task, ({ gap }) => gap)), total: tasks.map(total) };
}

export function naiveMirrors(placed, isKey, padding) {
  const bookings = [...placed];
  const hosts = placed.map(() => -1);
  for (const task of dispatchOrder(placed).filter(isKey)) {
    const { start } = placed[task];
    const end = start + padding * (placed[task].end - start);
    const isTaken = (host) =>
      overlaps(
        bookings.filter(({ processor }) => processor === host),
        start,
        end,
      );
    let processor = 0;
    while (processor === placed[task].processor || isTaken(processor)) processor++;
    bookings.push({ processor, start, end });
    hosts[task] = processor;
  }
  return hosts;
}

export function naiveBackups(placed, lags, overlap) {
  const firstSpare = new Set(placed.map(({ processor }) => processor)).size;
  const bookings = [];
  const hosts = [];
  for (const task of dispatchOrder(placed)) {
    const { processor: origin, start, end } = placed[task];
    const passive = lags[task] === end - start;
    const blocks = (other) =>
      other.end > start + lags[task] && !(overlap && passive && other.passive && other.origin !== origin);
    let host = firstSpare;
    while (bookings.some((other) => other.host === host && blocks(other))) host++;
    bookings.push({ host, origin, passive, end: end + lags[task] });
    hosts[task] = host;
  }
  return hosts;
}
