ALTER TABLE conversations ADD COLUMN wake_at BIGINT NOT NULL DEFAULT 0; -- its responder's timer; 0 for none
CREATE INDEX conversations_to_wake ON conversations (workspace, wake_at) WHERE wake_at > 0;

-- It was not idle before this time. Turns leave it alone, so that they never write its index; 0 once it has ended.
ALTER TABLE conversations ADD COLUMN seen_active_at BIGINT NOT NULL DEFAULT 0;
UPDATE conversations SET seen_active_at = updated_at WHERE is_ended = 0;
CREATE INDEX conversations_by_activity ON conversations (workspace, seen_active_at) WHERE seen_active_at > 0;

ALTER TABLE conversations ADD COLUMN operator TEXT; -- NULL, 'requested' or 'active'
CREATE INDEX conversations_of_operators ON conversations (workspace, operator, id) WHERE operator IS NOT NULL;

CREATE TABLE callbacks (
    conversation TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    due_at BIGINT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX callbacks_by_time ON callbacks (workspace, due_at, conversation);

CREATE TABLE deliveries (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    conversation TEXT NOT NULL,
    hook TEXT NOT NULL,
    event TEXT NOT NULL,
    status TEXT NOT NULL, -- pending, running, delivered, failed or unknown
    attempts INTEGER NOT NULL,
    created_at BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    gives_up_at BIGINT NOT NULL,
    error TEXT, -- of the last attempt
    body TEXT NOT NULL,
    caller TEXT NOT NULL -- what templates and bind could read at the event
);
CREATE INDEX pending_deliveries ON deliveries (workspace, hook, due_at) WHERE status = 'pending';
CREATE INDEX deliveries_by_status ON deliveries (workspace, status, id);
CREATE INDEX deliveries_of_conversation ON deliveries (conversation);
