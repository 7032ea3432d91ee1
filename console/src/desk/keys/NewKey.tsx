import { Alert, Button, Checkbox, Modal, MultiSelect, Radio, Stack, TextInput } from '@mantine/core';
import { useSetState } from '@mantine/hooks';
import { useState } from 'react';
import { api } from '../../api/client';
import { refresh } from '../../api/queries';
import { Columns, toOptions } from '../../editor/fields';
import { unlessEmpty } from '../../editor/json';
import { ApiForm, type Values } from '../../ui/ApiForm';
import { ListInput } from '../../ui/ListInput';
import { Copyable } from '../../ui/Text';
import { common } from '../../ui/strings';
import { useResponders } from '../data';
import { desk } from '../strings';
import { type Key, keysPath, usualScopes } from './key';
import { scopes, t, types } from './strings';

function Made({ made: { key = '' }, onClose }: { made: Key; onClose: () => void }) {
  return (
    <Stack>
      <Alert color="yellow">{t.shownOnce}</Alert>
      <Copyable text={key} />
      <Button ml="auto" autoFocus onClick={onClose}>
        {t.done}
      </Button>
    </Stack>
  );
}

export function NewKey({ onClose }: { onClose: () => void }) {
  const blank = { type: 'secret', agents: [] as string[], origins: [] as string[], scopes: usualScopes };
  const [draft, change] = useSetState(blank);
  const responders = useResponders();
  const isSecret = draft.type === 'secret';
  const [made, setMade] = useState<Key>();
  const submit = ({ name }: Values) =>
    api.post<Key>(keysPath, {
      type: draft.type,
      name,
      agents: unlessEmpty(draft.agents),
      ...(isSecret ? { scopes: draft.scopes } : { origins: unlessEmpty(draft.origins) }),
    });
  return (
    <Modal opened size="lg" title={t.newKey} onClose={onClose} closeOnClickOutside={false}>
      {made ? (
        <Made made={made} onClose={onClose} />
      ) : (
        <ApiForm
          action={common.create}
          submit={submit}
          onDone={(key) => (setMade(key), void refresh(keysPath))}
          onCancel={onClose}
        >
          {(field) => (
            <>
              <TextInput label={common.name} data-autofocus {...field('name')} />
              <Radio.Group label={t.type} value={draft.type} onChange={(type) => change({ type })}>
                <Columns>
                  <Radio value="secret" label={types.secret} description={t.secretHint} />
                  <Radio value="publishable" label={types.publishable} description={t.publishableHint} />
                </Columns>
              </Radio.Group>
              <MultiSelect
                label={t.agents}
                placeholder={draft.agents.length ? undefined : desk.allAgents}
                data={toOptions(responders)}
                value={draft.agents}
                onChange={(agents) => change({ agents })}
              />
              {isSecret ? (
                <Checkbox.Group
                  label={t.scopes}
                  value={draft.scopes}
                  error={field('scopes').error && t.noScopes}
                  onChange={(chosen) => change({ scopes: chosen })}
                >
                  <Columns>
                    {toOptions(scopes).map((scope) => (
                      <Checkbox key={scope.value} {...scope} />
                    ))}
                  </Columns>
                </Checkbox.Group>
              ) : (
                <ListInput
                  label={t.origins}
                  description={t.originsHint}
                  placeholder={draft.origins.length ? undefined : 'https://shop.example'}
                  value={draft.origins}
                  error={field('origins').error}
                  onChange={(origins) => change({ origins })}
                />
              )}
            </>
          )}
        </ApiForm>
      )}
    </Modal>
  );
}
