import { IconBrandTelegram } from '@tabler/icons-react';
import { lazy } from 'react';
import type { PageEntry } from '../shell/pages';
import { t } from './strings';

export const pages: PageEntry[] = [
  {
    path: '/channels',
    component: lazy(() => import('./ChannelsPage')),
    role: 'editor',
    menu: { section: 'connect', order: 8, title: () => t.channels, icon: IconBrandTelegram },
  },
];
