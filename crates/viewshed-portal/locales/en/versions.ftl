## The versions of a prompt, a skill or an agent's instructions

resource-tab-versions = Versions
versions-kept = The last { $count } versions are kept.
versions-none = No versions yet
versions-none-prompt = Each change to the prompt will be kept here.
versions-none-skill = Each change to the skill and its files will be kept here.
versions-none-agent = When the agent runs on a model, each change to its instructions is kept here.
version-numbered = Version { $number }
version-latest = Latest
version-view = What to show
version-against-previous = What it changed
version-against-latest = If restored
version-whole = Whole text
version-same-text = The text is the same.
version-files = Files
version-line-added = Added
version-line-removed = Removed
version-line-changed = Changed
version-restore = Restore
version-restore-title = Restore version { $number }?
version-restore-prompt = Its text is saved as a new version, which everyone gets at once. The present one is kept.
version-restore-skill = Its text and files are saved as a new version, which everyone gets at once. The present one is kept.
version-restore-agent = Its instructions are saved as a new version. The model, the permissions and what the agent uses stay as they are.
version-restored = Restored
error-not_on_a_model = Only an agent on a model has instructions. Choose a model first.
