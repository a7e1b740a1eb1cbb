## System

meaning-title = Tìm theo ý nghĩa
meaning-off = Máy chủ này được khởi động mà không có mô hình nhúng, nên chỉ tìm theo từ.
meaning-fetching = Đang tải { $model }: { $done } trên { $total }. Trong lúc đó, hệ thống tìm theo từ.
meaning-loading = Đang khởi động { $model }. Trong lúc đó, hệ thống tìm theo từ.
meaning-ready = Hệ thống tìm theo từ và theo ý nghĩa, với { $model } chạy ngay trên máy chủ này.
meaning-ready-elsewhere = Hệ thống tìm theo từ và theo ý nghĩa. Các đoạn văn và câu tìm kiếm được gửi tới một máy chủ nhúng đang chạy { $model }.
meaning-trouble = Chưa xử lý được những đoạn văn gần đây nhất; hệ thống sẽ thử lại.
meaning-failed = Hệ thống chỉ tìm theo từ, và máy chủ vẫn đang thử lại.
meaning-cause-offline = Mô hình không có trên máy này và không được phép tải về.
meaning-cause-download = Không tải được mô hình.
meaning-cause-damaged = Các tệp của mô hình bị hỏng.
meaning-cause-cache = Không lưu được mô hình trên máy này.
meaning-cause-folder = Không đọc được thư mục của mô hình.
meaning-cause-unsupported = Viewshed không chạy được mô hình này.
meaning-cause-server = Máy chủ nhúng đang gặp lỗi.
meaning-cause-other = Không dùng được mô hình.

## A base

meaning-progress = Đã có thể tìm { $done } trên { $total } đoạn theo ý nghĩa. Trong lúc chờ, các đoạn còn lại được tìm theo từ.
meaning-stalled = Tìm theo ý nghĩa hiện không hoạt động, nên các đoạn chỉ được tìm theo từ. Quản trị viên có thể xem lý do ở mục Hệ thống.
meaning-only = Không đoạn nào có những từ này. Đây là các đoạn gần nhất về ý nghĩa, và có thể không liên quan.
error-meaning_unavailable = Hiện không thể tìm riêng theo ý nghĩa.
