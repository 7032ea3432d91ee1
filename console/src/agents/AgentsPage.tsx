import { Badge, Button, Card, Group, Modal, SimpleGrid, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { IconRobot } from '@tabler/icons-react';
import { Link } from 'wouter';
import { type Resource, titleOf, useResources } from '../api/queries';
import { BrokenBadge } from '../editor/ResourceList';
import { NewButton } from '../editor/ResourcePage';
import { navigate } from '../shell/location';
import { Glyph } from '../ui/Choices';
import { Empty, Loaded, Page } from '../ui/Page';
import { type Agent, agentPath } from './agent';
import { NewAgent } from './NewAgent';
import { t } from './strings';

function AgentCard({ agent }: { agent: Resource<Agent> }) {
  const { active, description, prompt, tools, handoffs, form, voice, mode } = agent.config;
  const hasDraft = useResources('drafts').data?.some(({ name }) => name === agent.name);
  const facts = [
    mode === 'listener' && t.isListener,
    voice && t.voice,
    tools?.length && t.toolCount(tools.length),
    handoffs?.length && t.routeCount(handoffs.length),
    form && t.form,
  ].filter((fact) => typeof fact === 'string');
  return (
    <Card component={Link} href={agentPath(agent.name)} className="choice-card" padding="md" style={{ gap: 10 }}>
      <Group gap="sm" wrap="nowrap">
        <Glyph icon={IconRobot} />
        <Text fw={600} size="md" flex={1} truncate>
          {titleOf(agent)}
        </Text>
        <Badge color={active === false ? 'gray' : 'green'}>{active === false ? t.off : t.on}</Badge>
      </Group>
      <Text c="dimmed" lineClamp={2} mih="2.9em" style={{ overflowWrap: 'anywhere' }}>
        {(description ?? prompt)?.slice(0, 300)}
      </Text>
      <Group gap={6} mt="auto">
        <BrokenBadge item={agent} />
        {hasDraft && <Badge color="yellow">{t.draft}</Badge>}
        {facts.map((fact) => (
          <Badge key={fact} color="gray">
            {fact}
          </Badge>
        ))}
      </Group>
    </Card>
  );
}

export default function AgentsPage() {
  const models = useResources('models').data;
  const [isCreating, creating] = useDisclosure();
  const begin = () => (models?.length ? creating.open() : navigate('/start'));
  return (
    <Page title={t.agents} description={t.about} actions={<NewButton onClick={begin}>{t.newAgent}</NewButton>}>
      <Loaded query={useResources<Agent>('agents')}>
        {(agents) =>
          agents.length ? (
            <SimpleGrid style={{ gridTemplateColumns: 'repeat(auto-fill, minmax(min(300px, 100%), 1fr))' }}>
              {agents
                .toSorted((left, right) => titleOf(left).localeCompare(titleOf(right)))
                .map((agent) => (
                  <AgentCard key={agent.name} agent={agent} />
                ))}
            </SimpleGrid>
          ) : (
            <Card>
              <Empty icon={IconRobot} title={t.none} text={t.noneHint}>
                <Button component={Link} href="/start" variant="default">
                  {t.startTitle}
                </Button>
              </Empty>
            </Card>
          )
        }
      </Loaded>
      {isCreating && models && (
        <Modal opened onClose={creating.close} title={t.newAgent} size={700}>
          <NewAgent models={models} />
        </Modal>
      )}
    </Page>
  );
}
