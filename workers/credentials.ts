/** The variables that hold a password or the secret. No model sees them. */
export const SECRET_VARIABLE = 'CROUPIER_SECRET';
export const REDIS_VARIABLE = 'CROUPIER_REDIS_URL';

export const WITHOUT_CREDENTIALS = { [SECRET_VARIABLE]: undefined, [REDIS_VARIABLE]: undefined };
