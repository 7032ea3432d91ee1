-- The work queue. An item is here until it is over; what it is about, and its result, are in its kind's own table.
CREATE TABLE work_items (
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    workspace TEXT NOT NULL,
    lane TEXT NOT NULL, -- each has its own limit on attempts at once
    ordering_key TEXT,
    place BIGINT NOT NULL, -- among those with its ordering key
    conversation TEXT, -- with which it is erased
    is_repeatable INTEGER NOT NULL, -- after an attempt that its node did not live to finish
    state TEXT NOT NULL, -- blocked (behind another with its ordering key), ready or running
    attempts BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    gives_up_at BIGINT NOT NULL,
    node TEXT, -- whose lease holds it while it runs
    PRIMARY KEY (id, kind, workspace)
);
CREATE INDEX ready_work ON work_items (workspace, kind, lane, due_at) WHERE state = 'ready';
CREATE INDEX running_work ON work_items (workspace, kind, node, lane) WHERE state = 'running';
CREATE INDEX ordered_work ON work_items (workspace, kind, ordering_key, place) WHERE ordering_key IS NOT NULL;
CREATE INDEX work_of_conversations ON work_items (conversation) WHERE conversation IS NOT NULL;

INSERT INTO work_items (id, kind, workspace, lane, place, conversation, is_repeatable, state, attempts, due_at, gives_up_at, node)
    SELECT id, 'delivery', workspace, hook, 0, conversation, CASE WHEN caller = '' THEN 1 ELSE 0 END,
           CASE WHEN status = 'running' THEN 'running' ELSE 'ready' END, attempts, due_at, gives_up_at, node
    FROM deliveries WHERE status IN ('pending', 'running');
UPDATE deliveries SET status = 'pending' WHERE status = 'running';
DROP INDEX pending_deliveries;
ALTER TABLE deliveries DROP COLUMN due_at;
ALTER TABLE deliveries DROP COLUMN gives_up_at;
ALTER TABLE deliveries DROP COLUMN node;
