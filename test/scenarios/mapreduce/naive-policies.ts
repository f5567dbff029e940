// The policies as their definitions read, with a scan wherever the real ones keep an index.
import { featuresOf, History } from '../../../scenarios/engines/cluster/policies/regression.ts';
import { definePolicy } from '../../../scenarios/mapreduce/toolkit.ts';

function jobsOf(view) {
  const jobs = [];
  for (let job = view.runnableJob(); job; job = view.runnableJob(job)) jobs.push(job);
  return jobs;
}

const startable = (job) => job.stages.flatMap(({ tasks }) => tasks).filter((task) => task.startable);
const localTo = (node) => (task) => task.holders.includes(node.id);
const ring = ({ nodes, ringStart }) =>
  [...nodes.slice(ringStart), ...nodes.slice(0, ringStart)].filter((node) => node.hasFreeSlot);

/** `choose` gives a placement and its steps. */
function counting(choose, rest = {}) {
  const scheduler = {
    ...rest,
    steps: 0,
    next() {
      const placement = choose();
      scheduler.steps += placement?.steps ?? 0;
      return placement;
    },
  };
  return scheduler;
}

const fifo = ({ view }) =>
  counting(() => {
    const [node] = ring(view);
    const tasks = startable(jobsOf(view)[0]);
    return { node, task: tasks.find(localTo(node)) ?? tasks[0], steps: 1 };
  });

function fair({ view, params }) {
  const passedOver = new Map();
  return counting(() => {
    const jobs = jobsOf(view).sort((a, b) => a.running - b.running || a.id - b.id);
    for (const node of ring(view)) {
      for (const job of jobs) {
        const tasks = startable(job);
        let task = tasks.find(localTo(node));
        if (task) passedOver.delete(job);
        task ??= tasks.find(({ hasBlock }) => !hasBlock);
        if (!task && !passedOver.has(job)) {
          passedOver.set(job, view.now);
          if (params.localityWait > 0) view.wakeAt(view.now + params.localityWait);
        }
        if (!task && passedOver.get(job) + params.localityWait <= view.now) [task] = tasks;
        if (task) return { node, task, steps: jobs.length };
      }
    }
  });
}

function mtdls({ view }) {
  const capacities = view.nodes.map(({ machine }) => machine.cores * machine.speed);
  const total = capacities.reduce((a, b) => a + b);
  function placeBlocks({ length }) {
    const quotas = capacities.map((capacity, id) => ({ id, quota: (length * capacity) / total }));
    const whole = quotas.flatMap(({ id, quota }) => new Array(Math.floor(quota)).fill(id));
    const rest = quotas.sort((a, b) => (b.quota % 1) - (a.quota % 1)).slice(0, length - whole.length);
    return [...whole, ...rest.map(({ id }) => id)].sort((a, b) => a - b);
  }
  return counting(
    () => {
      const [node] = ring(view).sort((a, b) => b.machine.speed - a.machine.speed || a.id - b.id);
      const tasks = startable(jobsOf(view)[0]);
      if (!tasks[0].hasBlock) tasks.sort((a, b) => b.fetchMb - a.fetchMb);
      return { node, task: tasks.find(localTo(node)) ?? tasks[0], steps: view.nodes.filter(({ up }) => up).length };
    },
    { placeBlocks },
  );
}

/** For a cluster without failures. */
function lwrEgs({ view, params }) {
  const positions = view.nodes.flatMap((node) =>
    Array.from({ length: node.machine.slots }, (_, slot) => ({ node, slot, queue: [] })),
  );
  const history = () => new History(params.lwrHistory, params.lwrBandwidth);
  const histories = { map: history(), reduce: history() };
  const features = ({ job }) => featuresOf(job.inputMb, view.nodes.length, job.reducers);
  const net = (task, node) => task.netMb + task.fetchMb - (localTo(node)(task) ? task.blockMb : 0);
  function energy(task, node) {
    const { speed, diskRate, netRate, cores, type } = node.machine;
    const cpu = ((task.cpu / speed) * (type.watts.at(-1) - type.watts[0])) / cores;
    return cpu + (task.diskMb / diskRate) * type.diskWatts + (net(task, node) / netRate) * type.netWatts;
  }
  return {
    steps: 0,
    get historyRows() {
      return histories.map.size + histories.reduce.size;
    },
    stageEnded(stage) {
      const seconds = stage.tasks.reduce((sum, task) => sum + task.seconds, 0);
      histories[stage.kind].add(features(stage), seconds / Math.min(stage.tasks.length, positions.length));
    },
    pending(tasks) {
      const { now } = view;
      const [{ stage }] = tasks;
      const times = stage.job.stages.slice(stage.index).map((each) => {
        this.steps += histories[each.kind].size;
        return histories[each.kind].predict(features(each)) ?? each.idealSeconds;
      });
      const share = times[0] / times.reduce((a, b) => a + b);
      const deadline = now + (1 - params.deadlineMargin) * (stage.job.deadline - now) * share;
      for (const task of tasks.toSorted((a, b) => b.cpu - a.cpu)) {
        const offers = positions.map(({ node, slot, queue }) => {
          const attempt = node.attempts[slot];
          const free = Math.max(now, attempt ? attempt.start + attempt.task.estimate(node) : now);
          const queued = queue.reduce((sum, each) => sum + each.estimate(node), 0);
          return { queue, finish: free + queued + task.estimate(node), energy: energy(task, node) };
        });
        const timely = offers.filter(({ finish }) => finish <= deadline);
        timely.sort((a, b) => a.energy - b.energy || a.finish - b.finish);
        (timely[0] ?? offers.sort((a, b) => a.finish - b.finish)[0]).queue.push(task);
        this.steps += positions.length;
      }
    },
    next() {
      const free = positions.find(({ node, slot, queue }) => queue.length > 0 && !node.attempts[slot]);
      return free && { ...free, task: free.queue.shift() };
    },
  };
}

export const naive = Object.fromEntries(
  Object.entries({ fifo, fair, mtdls, 'lwr-egs': lwrEgs }).map(([name, create]) => [
    name,
    definePolicy({ name: `naive ${name}`, create }),
  ]),
);
