import type { Log } from '../../../core/log.ts';
import type { Store } from '../../../store/store.ts';
import { isRefused, MatrixStop, path, Refused } from '../client/homeserver.ts';
import { forget, load, save } from '../client/saved.ts';
import { type MatrixSettings, type PublishedKeys, passwordAuth, type Session } from '../client/session.ts';
import { type Device, userIds } from './device.ts';
import { type IdentityKeys, newRecoveryKey, SecretStorage } from './secret-storage.ts';

interface Parts {
  device: Device;
  session: Session;
  settings: MatrixSettings;
  store: Store;
  log: Log;
  reset?: Reset | undefined;
}

/** The operator's wish for a new identity in place of one that the bot cannot open. */
export interface Reset {
  /** Resolves once they may have allowed it on that page, for a homeserver that takes no password for it. */
  approve(url: string): Promise<void>;
}

/** The account has an identity that none of the configured secrets opens. */
export class IdentityLocked extends MatrixStop {}

/**
 * Leaves the device published and cross-signed, and the identity recoverable. An identity is made only for an account that
 * has none, or on a `reset`. Each step can be cut short and run again.
 */
export async function establishIdentity(parts: Parts): Promise<void> {
  const { device, session } = parts;
  const { machine } = device;
  const fetchOwn = (): Promise<PublishedKeys> => device.request(machine.queryKeysForUsers(userIds([session.user])));
  await device.upkeep();
  // This also makes the machine drop private keys of an identity that has been replaced.
  const published = await fetchOwn();
  const signingKey = published.device_keys?.[session.user]?.[session.device]?.keys[`ed25519:${session.device}`];
  if (signingKey !== machine.identityKeys.ed25519.toBase64()) {
    throw new MatrixStop(
      `The homeserver does not list this database's keys for the device ${session.device}. Sign that device out in a Matrix client; the bot then needs a matrix.password or a new matrix.access_token.`,
    );
  }
  const storage = new SecretStorage(session);
  const exists = published.master_keys?.[session.user] !== undefined;
  const keys = exists ? ((await heldKeys(device)) ?? (await recover(parts, storage))) : undefined;
  if (!keys) {
    await create(parts, storage, exists);
  } else {
    await keepRecoverable(parts, storage, keys);
    const own = await machine.getDevice(machine.userId, machine.deviceId);
    if (own && !own.isCrossSignedByOwner()) await device.request(await own.verify());
  }
  await fetchOwn();
  await device.keys.commit();
}

async function heldKeys({ machine }: Device): Promise<IdentityKeys | undefined> {
  const held = await machine.exportCrossSigningKeys();
  const keys = [held?.masterKey, held?.self_signing_key, held?.userSigningKey];
  return keys.every(Boolean) ? (keys as IdentityKeys) : undefined;
}

async function create(parts: Parts, storage: SecretStorage, replacing: boolean): Promise<void> {
  const { device, log } = parts;
  const requests = await device.machine.bootstrapCrossSigning(true);
  await device.keys.commit();
  const store = async (): Promise<void> => storage.write(await secretOf(parts), (await heldKeys(device)) as IdentityKeys);
  // Stored before it is published, so that an identity which others know can be recovered. But a reset that the homeserver
  // turns down must leave the old identity's storage whole.
  if (!replacing) await store();
  if (requests.uploadKeysRequest) await device.request(requests.uploadKeysRequest);
  try {
    await publish(parts, JSON.parse(requests.uploadSigningKeysRequest.body));
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    throw new MatrixStop(
      `The bot cannot set up cross-signing: ${error.message} Give a matrix.password, or set up recovery in a Matrix client and give its key as matrix.recovery_key.`,
    );
  }
  if (replacing) await store();
  await device.request(requests.uploadSignaturesRequest);
  log.info('made a cross-signing identity for the Matrix account');
}

/** Client-server API, "User-Interactive Authentication". */
async function publish({ session, settings, reset }: Parts, keys: object): Promise<void> {
  const upload = (auth?: object): Promise<unknown> => session.post('/keys/device_signing/upload', { ...keys, auth });
  await upload().catch(async (error: unknown) => {
    if (!isRefused(error, 401)) throw error;
    const { flows, params, session: id = '' } = error.answer;
    const stages = flows?.map((flow) => flow.stages?.[0] ?? '') ?? [];
    if (settings.password && stages.includes('m.login.password')) return upload({ ...passwordAuth(settings), session: id });
    const [stage] = stages;
    if (!reset || !stage) throw error;
    const fallback = settings.homeserver + path`/_matrix/client/v3/auth/${stage}/fallback/web?session=${id}`;
    await reset.approve(params?.[stage]?.url ?? fallback);
    return upload({ session: id });
  });
}

/** `undefined` if it cannot be opened and may be reset. */
async function recover(
  { device, settings, store, log, reset }: Parts,
  storage: SecretStorage,
): Promise<IdentityKeys | undefined> {
  for (const secret of [settings.recoveryKey, settings.password, await load(store.db, 'recovery_key')]) {
    const keys = secret && (await storage.read(secret));
    // The import fails for keys that are not the published identity's.
    const status = keys ? await device.machine.importCrossSigningKeys(...keys).catch(() => undefined) : undefined;
    if (!keys || !status?.hasMaster || !status.hasSelfSigning) continue;
    log.info("recovered the Matrix account's cross-signing identity");
    return keys;
  }
  if (reset) return undefined;
  throw new IdentityLocked(
    `${settings.user} has a cross-signing identity that ${settings.recoveryKey ? 'matrix.recovery_key does not open' : 'the bot cannot open'}. Set matrix.recovery_key to the account's recovery key, or to the password that the bot last ran with. If both are lost, "connect-bot init --relogin --reset-identity" makes a new identity.`,
  );
}

/** Follows a change of the password or the recovery key. */
async function keepRecoverable(parts: Parts, storage: SecretStorage, keys: IdentityKeys): Promise<void> {
  const { settings, store, log } = parts;
  if (await storage.isForeign()) return;
  const secret = await secretOf(parts);
  if ((await storage.read(secret))?.join() === keys.join()) return;
  await storage.write(secret, keys);
  if (settings.recoveryKey ?? settings.password) await store.write(({ db }) => forget(db, 'recovery_key'));
  log.info("stored the cross-signing identity under the configuration's present secret");
}

async function secretOf({ settings, store, log }: Parts): Promise<string> {
  const configured = settings.recoveryKey ?? settings.password;
  if (configured) return configured;
  log.warn("only the database can recover the bot's Matrix identity; set matrix.recovery_key to a long passphrase");
  const key = (await load(store.db, 'recovery_key')) ?? newRecoveryKey();
  await store.write(({ db }) => save(db, 'recovery_key', key));
  return key;
}
