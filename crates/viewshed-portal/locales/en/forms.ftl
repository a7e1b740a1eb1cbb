## Saving a form

error-unanswered = Viewshed cannot be reached, or its answer was lost, so this may or may not have been saved. Try again: it will not be done twice.
error-already_done = Your earlier try was saved after all, without the changes that you made since. Sending this again adds a second one.
error-secret_lost = It was made, but the answer with its secret was lost. Make another, and revoke the first if it is listed.
unanswered-discard = Your last save got no answer, so it may have been saved.
form-unchanged = There were no changes to save
form-part-saved = Only a part of this was saved. { $cause }
form-made-empty = It was created, but is still without its file. { $cause }
form-restored = Your unsaved edits were put back.
form-discard = Discard them

## A form that is out of date

outdated-title = Somebody else changed this while you were editing
outdated-kept = Your edits are not saved yet. Look them over, then save again.
outdated-partly-kept = Some of your edits are not saved yet. Look them over, then save again.
outdated-taken = The form now shows their changes to: { $fields }.
outdated-clash = You both changed “{ $field }”. Saving replaces their version, which is:
outdated-use-theirs = Use their version
outdated-file = Saving replaces what they saved with your file.
outdated-blank = (empty)

## Files

file-unchoose = Do not use this file
file-too-large = This file is over the limit of { $most } MiB.
document-namesake = Not added: another of these files has the same name. Rename one, and add it again.
document-replaced =
    { $count ->
        [one] Replaced, as { $count } passage
       *[other] Replaced, as { $count } passages
    }
documents-filter = Filter by file name
hits-more = Show more results
hits-cut = These are the best { $most }. Add a word to find others.

## Questions before a save

setup-drop-instructions = Delete the instructions?
setup-drop-instructions-detail = An agent on your own server has no instructions here, so saving deletes them. Cancel, and copy them first, if you want to keep them.
namesake-group = A group called “{ $name }” exists already
namesake-department = A department called “{ $name }” exists already
namesake-role = A role called “{ $name }” exists already
namesake-detail = The two will look alike in every list, and what is set for one does not apply to the other.
namesake-action = Use this name anyway
