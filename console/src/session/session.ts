import { createContext, use } from 'react';
import { queryClient } from '../api/queries';

const roles = ['operator', 'editor', 'owner'] as const;
export type Role = (typeof roles)[number];

export interface Session {
  user: { id: string; login: string; name: string; role: Role };
  workspace: { id: string; name: string };
  csrf_token: string;
  manages_server: boolean;
}

export interface SessionState {
  needs_setup: boolean;
  session?: Session;
}

export const sessionPath = '/v1/session';
export const SessionContext = createContext<Session | undefined>(undefined);

export function setSession(session: Session): void {
  // Whichever workspace was signed in to, the link that led here has done its work.
  if (linkedWorkspace() !== session.workspace.id) history.replaceState(null, '', location.pathname + location.hash);
  queryClient.setQueryData<SessionState>([sessionPath], { needs_setup: false, session });
}

export const useSession = () => use(SessionContext) as Session;

/** Says whether the user has a role, or a greater one. */
export function useCan(): (role: Role) => boolean {
  const { user } = useSession();
  return (role) => roles.indexOf(user.role) >= roles.indexOf(role);
}

export const linkedWorkspace = () => new URLSearchParams(location.search).get('workspace') ?? undefined;
