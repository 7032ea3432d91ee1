-- A scenario's $client, which outlives the conversations of a known customer.
CREATE TABLE scenario_clients (
    workspace TEXT NOT NULL,
    customer_id TEXT NOT NULL,
    scenario TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (workspace, customer_id, scenario)
);
