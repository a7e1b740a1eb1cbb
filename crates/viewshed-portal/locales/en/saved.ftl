## Saved answers

saved-answer-withheld = This saved answer is withheld
saved-answer-withheld-hint = It was made from something that you cannot read.
warning-source_hidden =
    { $count ->
        [one] { $count } person cannot see “{ $name }”, which this answer was made from, and will get only its name.
       *[other] { $count } people cannot see “{ $name }”, which this answer was made from, and will get only its name.
    }
warning-source_hidden_some = Some people cannot see “{ $name }”, which this answer was made from, and will get only its name.
warning-source_personal = This answer drew on one person’s memory or their own account in an app. Everyone else will get only its name.
error-answer_withheld = This answer is withheld from you, so it cannot be saved.
error-not_an_answer = Only an agent’s answer that has some text can be saved.
