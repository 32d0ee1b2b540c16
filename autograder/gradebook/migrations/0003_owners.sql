-- A row is added whenever a student's row in the roster is new or has changed. Work is filed under `key`.
CREATE TABLE roster_rows (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    -- Counts the versions of the roster.
    version INTEGER NOT NULL,
    -- Their row in the roster, as JSON.
    student BLOB NOT NULL
);

-- Every version of what students were given.
CREATE TABLE releases (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    version TEXT NOT NULL,
    stored_at TEXT NOT NULL,
    -- The starter's files and its entry, as JSON.
    record BLOB NOT NULL,
    UNIQUE (assignment, version)
);

-- format_3.py fills the new table from the old one, and drops that.
DROP INDEX results_by_submission;
ALTER TABLE results RENAME TO results_2;

CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    submission INTEGER NOT NULL REFERENCES submissions,
    status TEXT NOT NULL,
    score REAL,
    max_score REAL NOT NULL,
    by_hand INTEGER NOT NULL,
    checks_hash TEXT NOT NULL,
    digest TEXT NOT NULL,
    work_hash TEXT NOT NULL,
    is_blank INTEGER NOT NULL,
    our_fault INTEGER NOT NULL,
    graded_at TEXT NOT NULL,
    -- The blob of each file that was graded, by its name, as JSON.
    listing TEXT NOT NULL,
    -- The whole result, as JSON.
    record BLOB NOT NULL
);

-- Holds all that a mark needs, so that an export never reads the records.
CREATE INDEX results_by_submission ON results (
    submission, id, status, score, max_score, by_hand, checks_hash, digest, work_hash, is_blank, our_fault
);

-- The LMS's course that staff have connected or, until then, those that they could connect by typing a code.
CREATE TABLE lti_courses (
    id INTEGER PRIMARY KEY,
    code TEXT NOT NULL UNIQUE,
    is_connected INTEGER NOT NULL,
    course BLOB NOT NULL
);

-- The people of that course as they are now, as JSON.
CREATE TABLE lti_members (
    user_id TEXT PRIMARY KEY,
    member BLOB NOT NULL
);

CREATE TABLE lti_line_items (
    url TEXT PRIMARY KEY,
    assignment TEXT NOT NULL
);

CREATE INDEX decisions_by_assignment ON decisions (assignment);
CREATE INDEX decisions_by_student ON decisions (student, assignment);
CREATE INDEX links_by_person ON links (person);

ALTER TABLE links ADD COLUMN ended_by_restore INTEGER NOT NULL DEFAULT 0;

-- Each assignment's due date when the gradebook was last used, which shows when the course has moved on to a new year.
CREATE TABLE due_dates (
    assignment TEXT PRIMARY KEY,
    due TEXT NOT NULL
);

-- How sending a mark to the LMS stands, for each of its columns and students, as JSON.
CREATE TABLE lti_deliveries (
    line_item TEXT NOT NULL,
    user_id TEXT NOT NULL,
    record BLOB NOT NULL,
    PRIMARY KEY (line_item, user_id)
) WITHOUT ROWID;

-- The same for each assignment as a whole.
CREATE TABLE lti_progress (
    assignment TEXT PRIMARY KEY,
    record BLOB NOT NULL
);
