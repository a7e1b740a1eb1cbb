## Usage

nav-usage = Usage
lead-usage = What models have cost, and who used them. No text of any message is kept here.
tab-usage = Usage
usage-chart = Cost by month, in { $currency }
usage-chart-messages = Messages by month
usage-no-prices = No costs are shown, because the models that were used had no price. An admin sets one under System, in Models.
usage-earlier = Earlier months
usage-later = Later months
usage-export-months = Export these months
usage-millions = { $number }M
usage-so-far = So far
usage-cost = Cost
usage-month-before = The month before
usage-messages = Messages
usage-tokens = Tokens
usage-input = Tokens in
usage-output = Tokens out
usage-share = Share
usage-split = Split by
usage-by-department = Department
usage-by-person = Person
usage-by-model = Model
usage-by-agent = Agent
usage-unnamed-department = No department
usage-unnamed-person = Someone else
usage-unnamed-model = Other models
usage-unnamed-agent = Other agents
usage-of-budget = { $percent }% of budget
usage-utc = Months are in UTC.
usage-estimated = ≈ includes estimates, for answers that were cut short or whose server gave no count.
usage-empty = Nothing has been used in the last twelve months
usage-empty-hint = Each answer from an agent on a registered model is counted here.

## Budgets

tab-budgets = Budgets
budgets-lead = What each department may spend on models in a month. People are warned at 80%, and their messages are refused at 100%.
budgets-empty = No department has a budget
budgets-empty-hint = Give each model its price first: only what has a price counts against a budget.
budget-add = Set a budget
budget-of = Budget of { $name }
budget-monthly = Each month, in { $currency }
budget-each = For each person, in { $currency }
budget-each-hint = Leave it empty for no limit of their own.
amount-hint = Such as 1250.50, with no marks between thousands.
budget-a-month = { $amount } a month
budget-for-each = { $amount } for each person
budget-spent = { $amount } spent so far
budget-delete = Delete the budget of { $name }?
budget-delete-detail = Its people can then spend without limit.
budget-department-used = { $name } has used { $percent }% of this month’s budget. It resets on { $date }.
budget-department-spent = { $name } has used up this month’s budget. It resets on { $date }.
budget-own-used = You have used { $percent }% of your own budget for this month. It resets on { $date }.
budget-own-spent = You have used up your own budget for this month. It resets on { $date }.
budget-see = See your usage
error-budget_exhausted = It was not sent: { $detail }.
currency = Currency
currency-is = Currency: { $currency }
currency-code = Its code
currency-hint = Three letters, such as EUR or VND. Prices, budgets and past costs keep their figures: nothing is converted.
currency-relabel = The costs so far were in this currency all along
error-currency_in_use = Costs have been recorded, and would not be converted. Tick the box only if they were in this currency all along.

## A model's audience and price

model-allow = Allow a department, group or person
model-deny = Deny a department, group or person
model-denied = Who may never use it
model-except = { $allowed }, except { $denied }
model-price-input = Price of a million input tokens, in { $currency }
model-price-output = Price of a million output tokens, in { $currency }
model-price-hint = A change leaves past costs as they are.
model-price = { $input } in and { $output } out, for a million tokens
model-free = No price

## Roles and the audit trail

role-about-finance = Reads what models cost, and who used them
capability-usage-read = Read usage and costs
capability-hint-usage-read = By department, person, model and agent. It shows no text, and changes nothing.
audit-noun-budget = Budget
audit-field-others_allowed = Allowed
audit-field-denied = Denied
audit-field-monthly = Each month
audit-field-each_person = For each person
audit-field-currency = Currency
audit-field-input_price = Price of input
audit-field-output_price = Price of output

## Causes, word for word as in causes.ftl

api-field-monthly = the monthly budget
api-field-each_person = the budget for each person
api-field-price-input = the price of input
api-field-price-output = the price of output
cause-amount-form = it must be an amount such as 1250.50, with no comma or currency sign
cause-amount-range = it must be an amount from 0 to { $most }
cause-amount-decimals = it can have at most 6 decimals
cause-price-high = a price can be at most { $most }
cause-currency-form = a currency is a code of three letters, such as EUR
cause-audience-long = a model can have { $most } allow and { $others } deny rules; use groups
cause-budget-department = the budget of { $name } for this month is used up; it resets on { $day } at 00:00 UTC
cause-budget-own = your own budget for this month is used up; it resets on { $day } at 00:00 UTC
cause-budget-daily = you have used today's { $most } messages on this model; they renew at 00:00 UTC
cause-reading-usage = reading usage
cause-managing-budgets = managing budgets
cause-setting-currency = setting the currency
