## Where a knowledge base's text may go

resource-tab-outlets = Where it may go
outlets-title = Where its text may go
outlets-lead = Sharing decides who can read this base. This decides which models, agents and apps may be handed its text for them.
outlets-only = Only to what is ticked below
outlets-only-hint = For confidential text. Other agents then answer as if this base did not exist, and so do people’s own MCP clients. People can still read it here.
outlets-models = Models
outlets-model-other = A model that you may not use
outlets-webhooks = Agents with their own server
outlets-servers-hint = These ticks count only with “Only to what is ticked below”. Without it, any of them may get the text.
outlets-apps-hint = An agent that has read this base may use a ticked app without asking, where that app and the person allow it. For any other app the person is asked each time or, with “Only to what is ticked below”, the call is refused.
outlets-terms = A tick ends when that model, agent or app gets a new address. One for an agent or app counts only while this base’s owner can see it. Saving replaces the whole list, including any ticks for things that you cannot see.
outlets-embedding = Whatever you choose here, this base’s text is also sent to the search server that your operator has set up, so that it can be found by meaning.

## What that means for an agent, told to its editors

advice-closed = This agent gets nothing from { $bases }, whose text may not go to its model or server.
advice-refusing = Once it has read { $bases }, this agent cannot use { $app }: that text may not go there.
advice-asking-true = This agent searches before it answers, and { $app } is not ticked as a place where the text of { $bases } may go. So it will usually ask first, even for tools that may run without asking.
advice-asking-false = Once it has read { $bases }, this agent asks before it uses { $app }, even for tools that may run without asking.
advice-change = Choose where the text of { $base } may go
advice-ask-owner = The owner of { $base } can change that.
