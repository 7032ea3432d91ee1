-- The files of messages. They are rows, so that nodes, backups and erasure need nothing more.
CREATE TABLE attachments (
    conversation TEXT NOT NULL,
    id TEXT NOT NULL, -- file_1, file_2 and so on, within its conversation
    workspace TEXT NOT NULL,
    name TEXT NOT NULL,
    media_type TEXT NOT NULL,
    picture TEXT, -- what a model is shown of an image: a smaller JPEG, in base64
    content BLOB NOT NULL,
    PRIMARY KEY (conversation, id)
);

-- Files that wait for their message.
CREATE TABLE uploads (
    conversation TEXT NOT NULL,
    id TEXT NOT NULL,
    workspace TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    name TEXT NOT NULL,
    media_type TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (conversation, id)
);

ALTER TABLE guest_usage ADD COLUMN file_bytes BIGINT NOT NULL DEFAULT 0;
