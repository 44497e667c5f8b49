import { DateTime } from 'luxon';
import * as z from 'zod';
import { md } from '../../core/text/markdown.ts';
import { type Answer, kind } from '../action.ts';
import { dotted, paragraphs, quotation } from '../layout.ts';
import { failureIn } from '../stop.ts';
import { dayLabel } from '../time/span.ts';
import { entry, ownAction } from './own-action.ts';

const LIMIT = 25;

const text = z.string().nullish();
const customersSchema = z.object({
  data: z.array(z.object({ id: z.string(), created: z.number(), name: text, email: text, description: text })).default([]),
  has_more: z.boolean().optional(),
});

/** The list's filter heeds letter case. The search does not, but it lags behind writes, and not every account has it. */
const findCustomer = ownAction({
  id: 'stripe_find_customer',
  about: 'Find customers by their email address.',
  sample: 'find the customer with the email ada@example.org',
  effect: 'read',
  lists: true,
  literal: true,
  slots: { email: { type: 'email', about: 'email', ask: 'What is their email address?' } },
  examples: ['(find|look up) the customer [with the email] {email}', 'search my customers for {email}', 'is {email} a customer'],
  promise: () => 'look for the customer',
  async run({ email = '' }, _, run): Promise<Answer> {
    const listed = await run.read({ operation: 'get_customers', params: { email, limit: LIMIT } }, customersSchema);
    const params = { query: `email:${JSON.stringify(email)}`, limit: LIMIT };
    const searched = await run.read({ operation: 'get_customers_search', params }, customersSchema).catch((error: unknown) => {
      if (!failureIn(error)) throw error;
    });
    // The search also finds an address that only holds this one's words.
    const alike = searched?.data.filter((each) => each.email?.toLowerCase() === email.toLowerCase()) ?? [];
    const customers = [...new Map([...alike, ...listed.data].map((each) => [each.id, each])).values()];
    const lines = customers
      .sort((one, other) => other.created - one.created)
      .map(({ id, created, name, email: address, description }, at) => {
        const since = dayLabel(DateTime.fromSeconds(created, { zone: run.now.zone }), run.now);
        const line = md`${dotted(name, address, `since ${since}`)}`;
        return entry(at, id, line, paragraphs(line, md`Id in Stripe: ${id}`, quotation(description ?? '')));
      });
    const hasMore = listed.has_more || searched?.has_more;
    const markdown = paragraphs(
      lines.length > 0 ? 'Customers, newest first:' : md`I found no Stripe customer with the address ${email}.`,
      run.list(lines),
      hasMore && 'There may be more than I can show.',
      !searched && 'I couldn’t use Stripe’s search, so the address counts only in exactly that letter case.',
    );
    return { markdown };
  },
});

export const stripeActions = kind([findCustomer], { stripe: (app) => app });
