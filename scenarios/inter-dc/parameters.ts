import { defaultsOf, file, z } from '../kernel/index.ts';
import { modelFile } from './model-file.ts';
import { coLocate } from './placements/co-locate.ts';
import { placementPolicy } from './placements/placement.ts';
import { spread } from './placements/spread.ts';
import { readProfile } from './profile-file.ts';
import { transferPolicies } from './transfers/index.ts';
import { transferPolicy } from './transfers/transfer.ts';

const between = (least: number, most: number): z.ZodNumber => z.number().min(least).max(most);

export const parameters = z.object({
  placement: placementPolicy
    .parameter([spread, coLocate], 'spread')
    .describe('which core site is the home of each service')
    .meta({ title: 'placement' }),
  transferPolicy: transferPolicy
    .parameter(transferPolicies, 'immediate')
    .describe('when background data is sent')
    .meta({ title: 'transfer policy' }),
  days: between(1, 366).int().default(7).describe('days that are measured and billed').meta({ title: 'measured days' }),
  warmupDays: between(0, 366)
    .int()
    .default(2)
    .describe(
      'earlier days, which no metric counts; more run before them until the backlog has settled, unless this is 0',
    )
    .meta({ title: 'warm-up days' }),
  clientGbps: z
    .number()
    .positive()
    .max(1e9)
    .default(100)
    .describe('mean demand of all clients worldwide')
    .meta({ title: 'client demand', unit: 'Gb/s' }),
  linkGbps: z
    .number()
    .positive()
    .max(1e9)
    .default(40)
    .describe('capacity each way of a link that has none of its own in modelFile')
    .meta({ title: 'link capacity', unit: 'Gb/s' }),
  diurnalAmplitude: between(0, 1)
    .default(0.5)
    .describe('how far demand swings above and below its mean in a day, as a share of the mean')
    .meta({ title: 'daily amplitude' }),
  peakHour: between(0, 24)
    .default(15)
    .describe("the hour of the highest demand, on each site's own clock")
    .meta({ title: 'peak hour', unit: 'h' }),
  noiseSigma: between(0, 3)
    .default(0.1)
    .describe('standard deviation of the logarithm of demand around its daily curve')
    .meta({ title: 'demand noise' }),
  noisePersistence: z
    .number()
    .min(0)
    .lt(1)
    .default(0.9)
    .describe('correlation of that noise from one five-minute slot to the next')
    .meta({ title: 'noise persistence' }),
  remoteFraction: between(0, 1)
    .default(0.5)
    .describe("share of a core site's clients that the other core sites serve")
    .meta({ title: 'remote fraction' }),
  fetchRatio: between(0, 1e6)
    .default(0.05)
    .describe("bytes that a site fetches from a service's home for each byte that it serves")
    .meta({ title: 'fetch ratio' }),
  couplingRatio: between(0, 1e6)
    .default(0.1)
    .describe('traffic between the homes of two services, over their correlation times the smaller demand')
    .meta({ title: 'coupling ratio' }),
  backgroundGbps: between(0, 1e9)
    .default(1.7)
    .describe('mean background traffic of a pair of sites of weight 1')
    .meta({ title: 'background traffic', unit: 'Gb/s' }),
  backgroundCv: between(0, 10)
    .default(0.1)
    .describe("standard deviation of a background batch's size, over its mean")
    .meta({ title: 'batch variation' }),
  deadlineHours: between(1, 8784)
    .int()
    .default(24)
    .describe('time from the release of a batch until it is due')
    .meta({ title: 'deadline', unit: 'h' }),
  urgentHours: between(0, 8784)
    .int()
    .default(1)
    .describe('this long before its deadline, a batch stops waiting for a valley')
    .meta({ title: 'urgent time', unit: 'h' }),
  fillHeadroom: z
    .number()
    .positive()
    .max(1000)
    .default(1.05)
    .describe("a link's level leaves room for this many times yesterday's background data")
    .meta({ title: 'fill headroom' }),
  linkMtbfHours: between(0, 1e9)
    .default(0)
    .describe('mean time that a link stays up; 0 switches random failures off')
    .meta({ title: 'mean time between link failures', unit: 'h' }),
  linkRepairHours: z
    .number()
    .positive()
    .max(1e9)
    .default(4)
    .describe('mean time that a failed link stays down')
    .meta({ title: 'mean repair time', unit: 'h' }),
  observeSite: z
    .string()
    .min(1)
    .default('DAX')
    .describe('the site whose traffic shares are reported')
    .meta({ title: 'observed site' }),
  modelFile: modelFile
    .optional()
    .describe('JSON that replaces any of sites, links, outages, services, correlation and backgroundPairs')
    .meta({ title: 'model' }),
  profileFile: file({ by: ['profileColumn'], read: readProfile })
    .optional()
    .describe('CSV with whole days of five-minute demand, which replaces the cosine and diurnalAmplitude')
    .meta({ title: 'profile' }),
  profileColumn: z
    .string()
    .min(1)
    .default('total')
    .describe('the column of profileFile that holds the demand')
    .meta({ title: 'profile column' }),
});

export type Params = z.output<typeof parameters>;

export const DEFAULTS: Omit<Params, 'placement' | 'transferPolicy'> = defaultsOf(parameters.shape);
