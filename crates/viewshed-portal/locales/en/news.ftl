## What is newly shared

library-news = New to you
library-lead-news = Shared with you, and not yet marked as seen.
library-empty-news = You are up to date
library-empty-hint-news = What colleagues share with you from now on appears here.
news-title = Newly shared with you
news-all = See all { $count }
news-seen = Mark these as seen
news-seen-all = Mark all { $count } as seen
