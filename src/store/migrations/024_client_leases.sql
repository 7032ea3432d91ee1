-- Where nodes share the store, the turn that has a customer's $client: its token and its conversation, or both empty.
ALTER TABLE scenario_clients ADD COLUMN lease TEXT NOT NULL DEFAULT '';
ALTER TABLE scenario_clients ADD COLUMN leased_to TEXT NOT NULL DEFAULT '';
