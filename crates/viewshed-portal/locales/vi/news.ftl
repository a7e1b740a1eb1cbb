## What is newly shared

library-news = Mới với bạn
library-lead-news = Được chia sẻ với bạn, và chưa được đánh dấu đã xem.
library-empty-news = Bạn đã xem hết
library-empty-hint-news = Từ giờ, những gì đồng nghiệp chia sẻ với bạn sẽ hiện ở đây.
news-title = Mới được chia sẻ với bạn
news-all = Xem cả { $count }
news-seen = Đánh dấu các mục này đã xem
news-seen-all = Đánh dấu cả { $count } đã xem
