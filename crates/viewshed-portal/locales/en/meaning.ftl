## System

meaning-title = Search by meaning
meaning-off = This server was started without an embedding model, so search goes by words alone.
meaning-fetching = Fetching { $model }: { $done } of { $total }. Until it is here, search goes by words.
meaning-loading = Starting { $model }. Until it is ready, search goes by words.
meaning-ready = Search goes by words and meaning, with { $model } running in this server.
meaning-ready-elsewhere = Search goes by words and meaning. Passages and queries are sent to an embedding server, which runs { $model }.
meaning-trouble = The latest passages could not be embedded, and will be tried again.
meaning-failed = Search goes by words alone, while this server keeps trying.
meaning-cause-offline = The model is not on this machine, and may not be fetched.
meaning-cause-download = The model could not be fetched.
meaning-cause-damaged = The model’s files are damaged.
meaning-cause-cache = The model cannot be saved on this machine.
meaning-cause-folder = The model’s folder cannot be read.
meaning-cause-unsupported = This is not a model that Viewshed can run.
meaning-cause-server = The embedding server is failing.
meaning-cause-other = The model cannot be used.

## A base

meaning-progress = { $done } of { $total } passages can be found by meaning. The others are found by their words until then.
meaning-stalled = Search by meaning is not working at the moment, so passages are found by their words alone. An admin can see why under System.
meaning-only = No passage has these words. These are the nearest in meaning, and may be unrelated.
error-meaning_unavailable = Search by meaning alone is not available at the moment.
