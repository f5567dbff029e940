import { obtainRedis } from './obtain-redis.ts';

export default obtainRedis;
