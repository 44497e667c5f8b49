import type { CallToolResult } from '@modelcontextprotocol/server';
import type { Connections } from '../connections/connections.ts';
import type { FileRef } from '../core/files.ts';
import { ifRefused } from '../core/refusal.ts';

type Block = CallToolResult['content'][number];

/** Models take only these as images. */
const IMAGE = /^image\/(png|jpeg|gif|webp)$/;

/** Each file as one block of content, whole. */
export async function blocksOf(files: Connections['files'], workspace: string, refs: readonly FileRef[]): Promise<Block[]> {
  const blocks: Block[] = [];
  for (const ref of refs) {
    const data = await files.inTurn(workspace, async () =>
      (await files.read(workspace, ref).catch(ifRefused()))?.toString('base64'),
    );
    const [mimeType = ref.type] = ref.type.split(';');
    if (data === undefined) blocks.push({ type: 'text', text: `The file ${ref.name} is no longer kept.` });
    else if (IMAGE.test(mimeType)) blocks.push({ type: 'image', data, mimeType });
    else if (mimeType.startsWith('audio/')) blocks.push({ type: 'audio', data, mimeType });
    else blocks.push({ type: 'resource', resource: { uri: `file:///${encodeURIComponent(ref.name)}`, mimeType, blob: data } });
  }
  return blocks;
}
