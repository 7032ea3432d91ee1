-- What guests have used. The rows of addresses are deleted when their day is over.
CREATE TABLE guest_usage (
    workspace TEXT NOT NULL,
    day TEXT NOT NULL, -- 2027-01-31, in the project's zone
    address TEXT NOT NULL, -- or an IPv6 network; '' for all guests
    tokens BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    voice_ms BIGINT NOT NULL,
    PRIMARY KEY (workspace, address, day)
);
