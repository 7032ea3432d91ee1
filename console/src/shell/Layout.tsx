import { Anchor, AppShell, Box, Burger, Button, Divider, Group, NavLink, Space, Text } from '@mantine/core';
import { useDisclosure, useMediaQuery } from '@mantine/hooks';
import { IconMapOff } from '@tabler/icons-react';
import { Suspense, useRef } from 'react';
import { Link, Redirect, Route, Switch, useLocation } from 'wouter';
import { useResources } from '../api/queries';
import { useInboxAlerts, WaitingBadge } from '../desk/inbox/queue';
import { AccountMenu } from '../session/AccountMenu';
import { useCan, useSession } from '../session/session';
import { Empty, Loaded, Spinner } from '../ui/Page';
import { Boundary } from './Boundary';
import { Brand, Preferences } from './Brand';
import { linkTo, type PageEntry, pages, sections } from './pages';
import { t } from './strings';

function menuOf(allowed: PageEntry[]) {
  return sections
    .map((section) => ({
      section,
      items: allowed
        .flatMap((page) => (page.menu?.section === section ? [{ ...page.menu, link: linkTo(page) }] : []))
        .sort((left, right) => left.order - right.order),
    }))
    .filter(({ items }) => items.length);
}

function Navigation({ allowed, onGo }: { allowed: PageEntry[]; onGo: () => void }) {
  const [path] = useLocation();
  return menuOf(allowed).map(({ section, items }) => (
    <Box key={section} mb="sm">
      <Text size="xs" c="dimmed" fw={500} px="sm" mb={2}>
        {t[section]}
      </Text>
      {items.map(({ link, title, icon: Icon, badge: Badge }) => (
        <NavLink
          key={link}
          component={Link}
          href={link}
          label={title()}
          aria-current={`${path}/`.startsWith(`${link}/`) ? 'page' : undefined}
          leftSection={<Icon size={18} stroke={1.7} />}
          rightSection={Badge && <Badge />}
          onClick={onGo}
        />
      ))}
    </Box>
  ));
}

/** An empty install begins with the first-run guide. */
function EditorsHome() {
  return (
    <Loaded query={useResources('agents')}>
      {(agents) => <Redirect to={agents.length ? '/agents' : '/start'} replace />}
    </Loaded>
  );
}

function Content({ allowed }: { allowed: PageEntry[] }) {
  const can = useCan();
  return (
    <Switch>
      <Route path="/">
        {can('editor') ? <EditorsHome /> : <Redirect to={menuOf(allowed)[0]?.items[0]?.link ?? '/none'} replace />}
      </Route>
      {allowed.map(({ path, component: Page }) => (
        <Route key={path} path={path}>
          <Page />
        </Route>
      ))}
      <Route>
        <Empty icon={IconMapOff} title={t.notFound} text={t.notFoundHint}>
          <Button component={Link} href="/" variant="default">
            {t.home}
          </Button>
        </Empty>
      </Route>
    </Switch>
  );
}

export function Layout() {
  const [isOpen, menu] = useDisclosure();
  const isNarrow = useMediaQuery('(max-width: 61.99em)', false, { getInitialValueInEffect: false });
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  useInboxAlerts();
  const can = useCan();
  const { manages_server } = useSession();
  const allowed = pages.filter((page) => can(page.role) && (manages_server || !page.isForServer));
  return (
    <AppShell
      header={{ height: isNarrow ? 52 : 0 }}
      navbar={{ width: 228, breakpoint: 'md', collapsed: { mobile: !isOpen } }}
      transitionDuration={0}
    >
      {isNarrow && (
        <AppShell.Header>
          <Group h="100%" px="md" wrap="nowrap">
            <Burger opened={isOpen} onClick={menu.toggle} size="sm" aria-label={t.menu} aria-expanded={isOpen} />
            <Brand />
            <Box component={Link} href="/inbox" ml="auto" className="shown-if-filled">
              <WaitingBadge />
            </Box>
          </Group>
        </AppShell.Header>
      )}
      <AppShell.Navbar p="sm" aria-label={t.menu} inert={isNarrow && !isOpen}>
        <Anchor component="button" className="skip-link" onClick={() => main.current?.focus()}>
          {t.skip}
        </Anchor>
        <Box px="xs" pt={6} pb="md" visibleFrom="md">
          <Brand />
        </Box>
        <AppShell.Section grow className="menu-links">
          <Navigation allowed={allowed} onGo={menu.close} />
        </AppShell.Section>
        <Divider mb="xs" />
        <Preferences />
        <Space h="xs" />
        <AccountMenu />
      </AppShell.Navbar>
      <AppShell.Main ref={main} tabIndex={-1} style={{ outline: 'none' }}>
        <Boundary key={path.split('/')[1]}>
          <Suspense fallback={<Spinner />}>
            <Content allowed={allowed} />
          </Suspense>
        </Boundary>
      </AppShell.Main>
    </AppShell>
  );
}
