-- How each channel is doing, and which node connects it.
CREATE TABLE channel_states (
    workspace TEXT NOT NULL,
    channel TEXT NOT NULL,
    node TEXT,
    state TEXT NOT NULL, -- starting, polling or webhook
    is_failing INTEGER NOT NULL,
    error TEXT, -- the last one
    error_at BIGINT,
    account TEXT, -- JSON: the bot that the token belongs to
    next_update TEXT, -- where polling goes on
    PRIMARY KEY (workspace, channel)
);

-- What a messenger has sent. Once one is taken, only its id stays, to know a repeat by.
CREATE TABLE channel_updates (
    id TEXT NOT NULL,
    channel TEXT NOT NULL,
    workspace TEXT NOT NULL,
    place BIGINT NOT NULL, -- when it came, in microseconds
    chat TEXT,
    body TEXT,
    node TEXT, -- whose lease holds it
    PRIMARY KEY (id, channel, workspace)
);
CREATE INDEX waiting_updates ON channel_updates (workspace, channel, chat) WHERE body IS NOT NULL;
CREATE INDEX updates_by_age ON channel_updates (place);

-- One user in one chat, and their newest conversation. For a helpdesk, the chat is the conversation's id.
CREATE TABLE channel_chats (
    chat TEXT NOT NULL,
    channel TEXT NOT NULL,
    workspace TEXT NOT NULL,
    conversation TEXT NOT NULL,
    customer_id TEXT, -- from a link
    phone_number TEXT, -- the user's own
    ticket TEXT, -- the helpdesk's id
    mirrored_seq BIGINT, -- the last event that has been queued for the helpdesk
    PRIMARY KEY (chat, channel, workspace)
);
CREATE INDEX chats_of_conversations ON channel_chats (conversation);
CREATE INDEX chats_of_tickets ON channel_chats (ticket) WHERE ticket IS NOT NULL;

-- One message to send. It is here for as long as its work item.
CREATE TABLE channel_replies (
    id TEXT NOT NULL PRIMARY KEY,
    workspace TEXT NOT NULL,
    conversation TEXT,
    approval TEXT, -- the one whose question it is
    body TEXT NOT NULL
);
CREATE INDEX replies_of_conversations ON channel_replies (conversation);

CREATE TABLE channel_links (
    digest TEXT NOT NULL PRIMARY KEY, -- of the code
    workspace TEXT NOT NULL,
    channel TEXT NOT NULL,
    customer_id TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
