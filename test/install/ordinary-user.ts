// Someone who is not root, has nothing of the checkout, and keeps their files under a name with spaces and accents.
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { execa } from 'execa';

const NOBODY = { uid: 65534, gid: 65534 };
const REGISTRY_SETTINGS = ['registry', 'cafile', 'strict-ssl', 'proxy', 'https-proxy'];

/** `npm test` passes on its settings and the checkout's tools, and a git hook would pass on its repository. */
function plainEnvironment() {
  const kept = Object.entries(process.env).filter(([name]) => !/^(npm_|GIT_|CROUPIER_|NODE_PATH$)/.test(name));
  const folders = process.env.PATH.split(delimiter).filter((folder) => !folder.endsWith('node_modules/.bin'));
  return { ...Object.fromEntries(kept), PATH: folders.join(delimiter), npm_config_update_notifier: 'false' };
}

/** In place of root's own settings, which no one else can read. */
async function environmentOfNobody(home) {
  const { stdout } = await execa('npm', ['config', 'list', '--json']);
  const settings = JSON.parse(stdout);
  const known = REGISTRY_SETTINGS.filter((name) => settings[name] != null);
  writeFileSync(join(home, '.npmrc'), known.map((name) => `${name}=${settings[name]}\n`).join(''));
  if (existsSync('.cache/redis'))
    cpSync('.cache/redis', join(home, 'redis'), { recursive: true, verbatimSymlinks: true });
  const plain = plainEnvironment();
  return {
    ...plain,
    HOME: home,
    XDG_CONFIG_HOME: join(home, '.config'),
    PATH: `${plain.PATH}${delimiter}${join(home, 'redis/bin')}`,
  };
}

async function rootCanStepDown() {
  if (process.getuid() !== 0) return false;
  try {
    await execa('npm', ['--version'], { ...NOBODY, cwd: '/', env: plainEnvironment(), extendEnv: false });
    return true;
  } catch {
    console.warn('Only root can run this npm, so the installs are tested as root.');
    return false;
  }
}

export async function ordinaryUser() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'ct-')));
  const home = join(folder, 'Zoë à Málaga');
  mkdirSync(home);
  const stepsDown = await rootCanStepDown();
  const env = stepsDown ? await environmentOfNobody(home) : plainEnvironment();
  const user = {
    /** Holds the home. Its own name is plain, as a git URL's must be. */
    folder,
    path: (...names) => resolve(home, ...names),
    /** Hands over what the test has put there. */
    own: (path) => stepsDown && execa('chown', ['-R', `${NOBODY.uid}:${NOBODY.gid}`, path]),
    /** Rejects, with all that the command said, unless it succeeds. */
    run: (cwd, file, words, options) =>
      execa(file, words, { cwd: user.path(cwd), env, extendEnv: false, ...(stepsDown && NOBODY), ...options }),
    async write(path, input) {
      await user.run('.', 'mkdir', ['-p', dirname(path)]);
      await user.run('.', 'tee', [path], { input });
    },
    async leave() {
      await execa('chmod', ['-R', 'u+w', folder]);
      rmSync(folder, { recursive: true });
    },
  };
  await user.own(folder);
  return user;
}
