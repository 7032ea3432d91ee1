// The agents, scenarios and people that a conversation can pass between.
import { path } from '../../api/client';
import { type Resource, titleOf, useResources } from '../../api/queries';
import { type Agent, agentPath } from '../agent';
import { t } from '../strings';

export interface Station {
  id: string;
  title: string;
  note?: string;
  link?: string;
  isOff?: boolean;
  exits: { to: string; label?: string }[];
}

/** No resource can have this name. */
export const personId = '<person>';

function agentStation(name: string, config: Agent): Station {
  const isOff = config.active === false;
  const routes = (config.handoffs ?? []).flatMap(({ to, when }) => (to ? [{ to, label: when }] : []));
  const transfer = config.builtins?.transfer_to_human;
  return {
    id: name,
    title: titleOf({ name, config }),
    note: isOff
      ? t.off
      : config.mode === 'listener'
        ? t.isListener
        : typeof config.visibility === 'object'
          ? t.forGroups
          : undefined,
    link: `${agentPath(name)}/handoffs`,
    isOff,
    exits: [
      ...routes,
      ...(config.form?.handoff ? [{ to: config.form.handoff, label: t.done }] : []),
      ...(transfer ? [{ to: personId, label: transfer.to }] : []),
    ],
  };
}

function scenarioStation(scenario: Resource<{ active?: boolean; aliases?: Record<string, string> }>): Station {
  const isOff = scenario.config.active === false;
  const exits = [...new Set(Object.values(scenario.config.aliases ?? {}))].map((to) => ({ to }));
  return {
    id: scenario.name,
    title: titleOf(scenario),
    note: isOff ? t.off : t.scenario,
    link: path`/scenarios/${scenario.name}`,
    isOff,
    exits,
  };
}

/** All of them, with a draft in place of the stored agent. */
export function useStations(name: string, draft: Agent): Station[] {
  const agents = useResources<Agent>('agents').data ?? [];
  const scenarios = useResources<object>('scenarios').data ?? [];
  return [
    ...agents.map((agent) => agentStation(agent.name, agent.name === name ? draft : agent.config)),
    ...scenarios.map(scenarioStation),
    { id: personId, title: t.person, exits: [] },
  ];
}

/** That one first, then those joined to it by routes in either direction. A person does not join two lines. */
export function lineOf(name: string, stations: Station[]): Station[] {
  const reached = new Set([name]);
  for (const id of reached)
    for (const station of id === personId ? [] : stations) {
      if (station.id === id) for (const { to } of station.exits) reached.add(to);
      else if (station.exits.some(({ to }) => to === id)) reached.add(station.id);
    }
  return [...reached].flatMap((id) => stations.filter((station) => station.id === id));
}
