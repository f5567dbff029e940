import { oneCopyPolicies } from '../../engines/checkpointing/index.ts';
import { fausit } from './fausit.ts';
import { mirrorAll } from './mirror-all.ts';
import { primaryBackup } from './primary-backup.ts';
import { primaryBackupOverlap } from './primary-backup-overlap.ts';

export const policies = [...oneCopyPolicies, fausit, mirrorAll, primaryBackup, primaryBackupOverlap];
