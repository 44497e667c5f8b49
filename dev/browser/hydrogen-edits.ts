import { TextTile, tileClassForEntry } from 'hydrogen-view-sdk';

// Hydrogen shows an edit as one more message. These tiles apply it to the message that it edits, as most other clients do.

interface Entry {
  id: string;
  sender: string;
  timestamp: number;
  content?: { 'm.new_content'?: object };
  relation?: { rel_type?: string; event_id?: string };
}

/** By sender and event, since only its sender may edit a message. */
const latestEdits = new Map<string, Entry>();
const changes = new EventTarget();

class EditableTextTile extends TextTile {
  constructor(entry: Entry, options: object) {
    super(entry, options);
    const redraw = (event: Event): void => (event as CustomEvent).detail === this.editKey() && this.emitChange('body');
    changes.addEventListener('edit', redraw);
    this.track(() => changes.removeEventListener('edit', redraw));
  }

  editKey(): string {
    return `${this._entry.sender} ${this._entry.id}`;
  }

  _getContent(): object {
    return latestEdits.get(this.editKey())?.content?.['m.new_content'] ?? super._getContent();
  }
}

export function tileClassWithEdits(entry: Entry, options: object): unknown {
  const tileClass = tileClassForEntry(entry, options);
  if (tileClass !== TextTile) return tileClass;
  if (entry.relation?.rel_type !== 'm.replace') return EditableTextTile;

  const key = `${entry.sender} ${entry.relation.event_id}`;
  if (entry.timestamp >= (latestEdits.get(key)?.timestamp ?? 0)) latestEdits.set(key, entry);
  // Not now: Hydrogen is in the middle of changing its list of tiles.
  queueMicrotask(() => changes.dispatchEvent(new CustomEvent('edit', { detail: key })));
  return undefined;
}
