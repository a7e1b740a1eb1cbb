## What Viewshed did for an answer

steps-title = What Viewshed did
step-do-search = Search { $names }
step-did-search = Searched { $names }
step-do-search-unnamed = Search
step-did-search-unnamed = Searched
step-do-memory = Read your memory
step-did-memory = Read your memory
step-do-read = Read { $document }
step-did-read = Read { $document }
step-do-read-unnamed = Read a document
step-did-read-unnamed = Read a document
step-do-skill = Use the skill { $names }
step-did-skill = Used the skill { $names }
step-do-skill-unnamed = Use a skill
step-did-skill-unnamed = Used a skill
step-do-remember = Add to your memory
step-did-remember = Added to your memory
step-do-action = Use { $names }
step-did-action = Used { $names }
step-do-action-unnamed = Use an app
step-did-action-unnamed = Used an app
step-history = Earlier messages were left out
step-shortened = Long text was shortened to fit the model
step-tools-of = The tools of { $names } were left out
step-tools =
    { $count ->
        [one] { $count } tool was left out to fit the model
       *[other] { $count } tools were left out to fit the model
    }
step-state-waiting = Waiting
step-state-running = Running
step-state-empty = Nothing found
step-state-failed = Failed
step-state-denied = Denied
step-state-expired = Expired
step-state-cancelled = Cancelled
step-state-refused = Not allowed
step-state-unknown = Result unknown
step-refused-why = The agent has read a knowledge base whose text may not go to this app.

## Why an answer ended early

ending-stopped = Stopped before it was finished.
ending-length = Cut off at the model’s length limit. Ask it to go on.
ending-filtered = Cut off by the model’s content filter.
ending-steps = The agent ran out of steps, so the job may be unfinished. Ask it to go on.
ending-budget = The allowance for this model ran out, so the job may be unfinished.

## Why there is no answer, and what to do

trouble-retrying = Viewshed keeps trying.
trouble-unreachable = The server behind this agent could not be reached.
trouble-next-unreachable = Send your message again later. If this goes on, tell the agent’s owner.
trouble-busy = The server behind this agent is too busy.
trouble-next-busy = Send your message again in a minute.
trouble-stalled = The server behind this agent went silent before it had answered.
trouble-next-stalled = Send your message again.
trouble-key_refused = The server behind this agent did not accept Viewshed’s key.
trouble-next-key_refused = Tell the agent’s owner or an administrator: it needs a new key.
trouble-out_of_quota = The account behind this agent’s model has run out of credit.
trouble-next-out_of_quota = Tell an administrator, who can add more.
trouble-too_long = This was too long for the agent’s model.
trouble-next-too_long = Shorten your message, or start a new chat.
trouble-refused = The server behind this agent refused the request.
trouble-next-refused = Try other words. If this goes on, tell the agent’s owner, who can see the error.
trouble-no_answer = The agent finished without writing an answer.
trouble-next-no_answer = Send your message again, perhaps in other words.
trouble-access_changed = The agent or someone’s access changed before this message was answered.
trouble-next-access_changed = Send it again, to be answered from what you can see now.
trouble-internal = Something went wrong in Viewshed.
trouble-next-internal = Send your message again. If this goes on, tell an administrator.
