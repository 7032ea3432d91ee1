// The turn that every contestant runs.

export const chunkCount = 60;
export const chunkIntervalMs = 20;

export const prompt: string = 'You are the assistant of an online shop. Be brief, and never guess. '
  .repeat(23)
  .slice(0, 1500);
export const question = 'Where is my order?';

export interface Message {
  role: 'user' | 'assistant';
  text: string;
}

export const history: Message[] = Array.from({ length: 10 }, (_, index) => ({
  role: index % 2 ? 'assistant' : 'user',
  text: `Earlier message ${index}: ${'a few words about a kettle, its price and its delivery. '.repeat(2)}`,
}));

export const tools = Array.from({ length: 10 }, (_, index) => ({
  name: `order_action_${index}`,
  description: `Does action ${index} with an order, and returns the order as it then is.`,
  parameters: {
    type: 'object' as const,
    properties: {
      order_id: { type: 'string', description: 'The number of the order.' },
      detailed: { type: 'boolean', description: 'Whether to list its items.' },
    },
    required: ['order_id', 'detailed'],
    additionalProperties: false as const,
  },
}));

/** About 1 KB. The receipt reaches the answer only through the tool's reply and the second request to the model. */
export function toolReply(orderId: string): string {
  const items = Array.from({ length: 12 }, (_, index) => ({
    sku: `SKU-${index}`,
    title: 'An electric kettle, white, 1.7 litres',
    price: 1990.5,
  }));
  return JSON.stringify({ receipt: `receipt-${orderId}`, status: 'shipped', items });
}

export function answerChunk(receipt: string, index: number): string {
  return index ? ` word${index}` : receipt;
}

export function expectedAnswer(orderId: string): string {
  return Array.from({ length: chunkCount }, (_, index) => answerChunk(`receipt-${orderId}`, index)).join('');
}
