import { type Query, QueryClient, useMutation, useQuery, type UseQueryOptions } from '@tanstack/react-query';
import { notifyFailure } from '../ui/feedback';
import { api, type Fault, path } from './client';

export const queryClient = new QueryClient({
  // The server may be on this very machine, so the browser's idea of being offline says nothing.
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
});

/** A GET, cached by its path. */
export function useGet<T>(to: string, options?: Omit<UseQueryOptions<T>, 'queryKey'>) {
  return useQuery<T>({ queryKey: [to], queryFn: ({ signal }) => api.get<T>(to, { signal }), ...options });
}

/** Reads again whatever is cached under a path that starts so. */
export async function refresh(prefix = '/v1/admin'): Promise<void> {
  const isUnder = ({ queryKey }: Query) => String(queryKey[0]).startsWith(prefix);
  // A first read that is still under way may be older than the change, and invalidating alone would keep it.
  await queryClient.cancelQueries({ predicate: (query) => isUnder(query) && query.state.data === undefined });
  await queryClient.invalidateQueries({ predicate: isUnder });
}

/** Something that a button does. A failure is shown as a notice. */
export function useAction<Input = void, Output = unknown>(run: (input: Input) => Promise<Output>, refreshes?: string) {
  return useMutation({ mutationFn: run, onError: notifyFailure, onSuccess: () => refresh(refreshes) });
}

export type Config = Record<string, unknown>;

export interface Resource<T = Config> {
  name: string;
  version: number;
  config: T & { title?: string; description?: string };
  errors: Fault[];
  advice: Fault[];
}

/** A section of the project, such as "agents", in the order of their names. */
export function useResources<T = Config>(type: string) {
  return useQuery({
    queryKey: [path`/v1/admin/${type}`, 'resources'],
    queryFn: async () => {
      const { items } = await api.get<{ items: Resource<T>[] }>(path`/v1/admin/${type}`);
      return items.sort((left, right) => left.name.localeCompare(right.name));
    },
  });
}

export const titleOf = ({ name, config }: { name: string; config: { title?: string } }): string => config.title || name;
