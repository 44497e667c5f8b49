/** The body of `/createRoom` for a DM that nobody else can be invited to, or read later. */
export function dmRequest(user: string, encrypted: boolean): object {
  const state = {
    ...(encrypted && { 'm.room.encryption': { algorithm: 'm.megolm.v1.aes-sha2' } }),
    'm.room.history_visibility': { history_visibility: 'invited' },
    'm.room.guest_access': { guest_access: 'forbidden' },
  };
  return {
    preset: 'private_chat',
    is_direct: true,
    invite: [user],
    power_level_content_override: { invite: 100 },
    initial_state: Object.entries(state).map(([type, content]) => ({ type, state_key: '', content })),
  };
}
