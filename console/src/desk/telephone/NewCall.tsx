import { Modal, TextInput } from '@mantine/core';
import { useState } from 'react';
import { api, ApiError } from '../../api/client';
import { type Config, refresh } from '../../api/queries';
import { DraftProvider } from '../../editor/draft';
import { reworded } from '../../editor/faults';
import { Columns, NumberField, SelectField, TextField } from '../../editor/fields';
import { setAt, unfinishedIn } from '../../editor/json';
import { PairsField } from '../../editor/PairsField';
import { ApiForm, type Values } from '../../ui/ApiForm';
import { common } from '../../ui/strings';
import { useResponders } from '../data';
import { desk } from '../strings';
import { t } from './strings';

export function NewCall({ onClose }: { onClose: () => void }) {
  const [value, setValue] = useState<Config>({});
  async function submit({ not_before: notBefore }: Values) {
    const [unfinished] = unfinishedIn(value);
    if (unfinished) throw new ApiError(400, unfinished);
    await api.post('/v1/calls', { ...value, not_before: notBefore && new Date(notBefore).toISOString() });
    onClose();
    await refresh('/v1/calls');
  }
  const set = (pointer: string, member: unknown) => setValue((old) => setAt(old, pointer, member));
  return (
    <Modal opened size="lg" title={t.newCall} onClose={onClose} closeOnClickOutside={false}>
      <ApiForm action={t.queue} submit={submit} onCancel={onClose}>
        {(field, faultsOf) => (
          <DraftProvider
            draft={{ value, set, faults: faultsOf('agent', 'to', 'max_attempts', 'call_parameters').map(reworded) }}
          >
            <Columns>
              <TextField at="/to" label={t.number} placeholder="+7 916 123-45-67" />
              <SelectField at="/agent" label={desk.agent} choices={useResponders()} />
              <TextInput
                type="datetime-local"
                label={t.notBefore}
                description={t.notBeforeHint}
                {...field('not_before')}
              />
              <NumberField at="/max_attempts" label={desk.attempts} placeholder="1" />
            </Columns>
            <PairsField at="/call_parameters" label={t.parameters} addLabel={common.add} />
          </DraftProvider>
        )}
      </ApiForm>
    </Modal>
  );
}
