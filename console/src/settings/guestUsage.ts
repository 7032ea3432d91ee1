import { useGet } from '../api/queries';

export const measures = ['tokens', 'megabytes', 'voice_minutes', 'file_megabytes'] as const;
export type Measure = (typeof measures)[number];
export type Amounts = Record<Measure, number>;

export interface Use {
  address?: string;
  used: Amounts;
  limits: Amounts;
  reached: string[];
}

export interface GuestUsage {
  date: string;
  resets_at: string;
  total: Use;
  addresses: Use[];
  days: { date: string; used: Amounts }[];
  disk: 'ok' | 'nearly_full' | 'full';
}

export const useGuestUsage = (enabled = true) =>
  useGet<GuestUsage>('/v1/admin/guest-usage', { enabled, refetchInterval: 60_000 });
