/** From one core site's whole days to parameters and a model. */

import { significant, sum } from '../../kernel/index.ts';
import { fitDailyCurve, modulo } from '../daily-curve.ts';
import { meanForeground, meanLoads } from '../mean-load.ts';
import { coreSitesOf, type Model, sameName } from '../model.ts';
import { DEFAULTS } from '../parameters.ts';
import { homesOf } from '../placements/placement.ts';
import { spread } from '../placements/spread.ts';
import { type Plan, planOf, type Settings } from '../plan.ts';
import { GB_PER_VOLUME, SLOTS_PER_DAY, SLOTS_PER_HOUR } from '../units.ts';
import { type Days, d2dBytes } from './classify.ts';
import { fitNoise } from './noise.ts';
import type { OtherSites } from './provider.ts';

export interface Evidence {
  readonly days: Days;
  readonly site: number;
  readonly samplingRate: number;
  readonly otherSites: OtherSites;
}

/** About as in the default model. */
const CAPACITY_OVER_LOAD = 4;

type Fitted = { [Name in keyof Settings as Settings[Name] extends number ? Name : never]?: number };

export class Estimate {
  readonly params: Fitted = {};
  /** What keeps its default, and why. */
  readonly undetermined: string[] = [];
  model: Model;
  private readonly evidence: Evidence;
  private readonly otherCores: number;
  private remoteFraction = DEFAULTS.remoteFraction;

  constructor(model: Model, evidence: Evidence) {
    this.model = model;
    this.evidence = evidence;
    this.otherCores = coreSitesOf(model).length - 1;
    this.fitClients();
    this.fitNoise(this.fitServices());
    if (evidence.otherSites === 'told apart') this.fitD2d();
    else this.keep('backgroundGbps, fetchRatio, couplingRatio', 'traffic between sites cannot be told apart');
    this.makeRoom();
    this.keep('backgroundCv, deadlines, failures, and the sites, links and pairs', 'they are not fitted');
  }

  private set(name: keyof Fitted, value: number, most = Infinity): void {
    const within = Math.max(0, Math.min(value, most));
    this.params[name] = significant(within, 6);
    if (value > most)
      this.undetermined.push(`${name}: the records give ${significant(value)}, which is cut to ${most}`);
  }

  private keep(names: string, reason: string): void {
    this.undetermined.push(`${names}: ${reason}`);
  }

  /** Transit that is mistaken for D2C, over the true D2C. */
  private get hiddenTransit(): number {
    return this.evidence.otherSites === 'taken for this site' ? this.remoteFraction : 0;
  }

  private meanGbps(bytes: number): number {
    const { samplingRate, days } = this.evidence;
    return (samplingRate * bytes) / 1e9 / GB_PER_VOLUME / days.d2c.length;
  }

  private plan(): Plan {
    const { model } = this;
    const observeSite = model.sites[this.evidence.site].name;
    return planOf({ ...DEFAULTS, ...this.params, observeSite }, model, homesOf(spread, model));
  }

  /** The recorded traffic was carried, so links that would lose much of it cannot be the provider's. */
  private makeRoom(): void {
    const loads = meanLoads(this.plan()).map(({ foreground, background }) => foreground + background);
    const roomy = significant(CAPACITY_OVER_LOAD * Math.max(...loads), 2);
    if (roomy <= DEFAULTS.linkGbps) {
      this.keep('linkGbps', 'records show no capacity');
      return;
    }
    this.set('linkGbps', roomy, 1e9);
    this.undetermined.push(
      `linkGbps: records show no capacity, so it is ${CAPACITY_OVER_LOAD} times the busiest link's mean load`,
    );
  }

  private fitClients(): void {
    const { days, site, otherSites } = this.evidence;
    const { weight, utcOffset } = this.model.sites[site];
    const d2c = sum(days.d2c);
    if (this.otherCores === 0) this.remoteFraction = 0;
    else if (otherSites !== 'told apart') this.keep('remoteFraction', 'transit cannot be told from local traffic');
    else {
      this.remoteFraction = Math.min(1, days.transitD2cBytes / d2c);
      this.set('remoteFraction', days.transitD2cBytes / d2c, 1);
    }
    this.set('clientGbps', this.meanGbps(d2c) / weight / (1 + this.hiddenTransit));
    if (this.hiddenTransit > 0)
      this.keep('clientGbps', `it is divided by ${1 + this.hiddenTransit} for the transit of that remoteFraction`);
    const { amplitude, peakHour } = fitDailyCurve(days.d2c);
    this.set('diurnalAmplitude', amplitude < 1e-9 ? 0 : amplitude, 1);
    const firstHour = (days.window.firstSlot % SLOTS_PER_DAY) / SLOTS_PER_HOUR;
    if (amplitude < 1e-9) this.keep('peakHour', 'the traffic is flat');
    else this.set('peakHour', modulo(firstHour + peakHour + utcOffset, 24));
  }

  /** Drops the services that have no traffic, and gives the series of the others. */
  private fitServices(): Float64Array[] {
    const { d2cByService } = this.evidence.days;
    const { services, correlation } = this.model;
    const bytes = d2cByService.map(sum);
    const seen = <Item>(items: readonly Item[]): Item[] => items.filter((_, service) => bytes[service] > 0);
    if (sum(bytes) === 0) this.keep("the services' shares", 'no client traffic uses their ports');
    else {
      const shared = services.map((service, at) => ({ ...service, share: significant(bytes[at] / sum(bytes), 6) }));
      this.model = { ...this.model, services: seen(shared), correlation: seen(correlation).map(seen) };
    }
    return seen(d2cByService);
  }

  private fitNoise(byService: readonly Float64Array[]): void {
    const smeared = this.evidence.days.smearedShare > 0.5;
    const noise = smeared ? undefined : fitNoise(byService);
    if (noise === undefined) {
      this.keep(
        'noiseSigma, noisePersistence, correlation',
        smeared
          ? 'most client bytes are in records of over ten minutes'
          : 'no service has varying traffic in every slot',
      );
      return;
    }
    // The site's traffic mixes the independent noise of its own region with equal parts of the other core regions'.
    const others = this.remoteFraction / (1 + this.hiddenTransit);
    const own = 1 - others;
    const mixture = own * own + (others * others) / Math.max(1, this.otherCores);
    this.set('noiseSigma', noise.deviation / Math.sqrt(mixture), 3);
    this.set('noisePersistence', noise.persistence, 0.999);
    if (noise.correlation) this.model = { ...this.model, correlation: noise.correlation };
    else this.keep('correlation', 'a service has slots with no traffic, or the matrix is not positive definite');
  }

  private fitD2d(): void {
    const { model } = this;
    const { days, site } = this.evidence;
    const { name } = model.sites[site];
    const pairs = model.backgroundPairs.filter(({ from, to }) => sameName(from, name) || sameName(to, name));
    const weight = sum(pairs.map((pair) => pair.weight));
    if (weight > 0) this.set('backgroundGbps', this.meanGbps(d2dBytes(days, false)) / weight);
    else this.keep('backgroundGbps', `${name} is in no background pair`);

    const scale = this.meanGbps(d2dBytes(days, true)) / meanForeground(this.plan()).totals.triggeredD2d;
    if (!Number.isFinite(scale)) this.keep('fetchRatio, couplingRatio', `the model triggers no traffic at ${name}`);
    else for (const ratio of ['fetchRatio', 'couplingRatio'] as const) this.set(ratio, scale * DEFAULTS[ratio], 1e6);
  }
}
