## What Viewshed did for an answer

steps-title = Những gì Viewshed đã làm
step-do-search = Tìm trong { $names }
step-did-search = Đã tìm trong { $names }
step-do-search-unnamed = Tìm kiếm
step-did-search-unnamed = Đã tìm kiếm
step-do-memory = Đọc bộ nhớ của bạn
step-did-memory = Đã đọc bộ nhớ của bạn
step-do-read = Đọc { $document }
step-did-read = Đã đọc { $document }
step-do-read-unnamed = Đọc một tài liệu
step-did-read-unnamed = Đã đọc một tài liệu
step-do-skill = Dùng kỹ năng { $names }
step-did-skill = Đã dùng kỹ năng { $names }
step-do-skill-unnamed = Dùng một kỹ năng
step-did-skill-unnamed = Đã dùng một kỹ năng
step-do-remember = Ghi vào bộ nhớ của bạn
step-did-remember = Đã ghi vào bộ nhớ của bạn
step-do-action = Dùng { $names }
step-did-action = Đã dùng { $names }
step-do-action-unnamed = Dùng một ứng dụng
step-did-action-unnamed = Đã dùng một ứng dụng
step-history = Các tin nhắn trước đó đã bị lược bỏ
step-shortened = Nội dung dài đã được rút ngắn cho vừa mô hình
step-tools-of = Các công cụ của { $names } đã bị lược bỏ
step-tools = { $count } công cụ đã bị lược bỏ cho vừa mô hình
step-state-waiting = Đang chờ
step-state-running = Đang chạy
step-state-empty = Không tìm thấy gì
step-state-failed = Thất bại
step-state-denied = Đã từ chối
step-state-expired = Đã hết hạn
step-state-cancelled = Đã hủy
step-state-refused = Không được phép
step-state-unknown = Không rõ kết quả
step-refused-why = Trợ lý đã đọc một kho tri thức mà nội dung không được gửi tới ứng dụng này.

## Why an answer ended early

ending-stopped = Đã dừng trước khi hoàn tất.
ending-length = Bị cắt do giới hạn độ dài của mô hình. Hãy bảo trợ lý viết tiếp.
ending-filtered = Bị bộ lọc nội dung của mô hình cắt.
ending-steps = Trợ lý đã dùng hết số bước, nên việc có thể chưa xong. Hãy bảo trợ lý làm tiếp.
ending-budget = Hạn mức của mô hình này đã hết, nên việc có thể chưa xong.

## Why there is no answer, and what to do

trouble-retrying = Viewshed sẽ tiếp tục thử.
trouble-unreachable = Không liên lạc được với máy chủ của trợ lý này.
trouble-next-unreachable = Hãy gửi lại tin nhắn sau. Nếu vẫn vậy, hãy báo cho chủ sở hữu trợ lý.
trouble-busy = Máy chủ của trợ lý này đang quá tải.
trouble-next-busy = Hãy gửi lại tin nhắn sau một phút.
trouble-stalled = Máy chủ của trợ lý này ngừng phản hồi trước khi trả lời xong.
trouble-next-stalled = Hãy gửi lại tin nhắn.
trouble-key_refused = Máy chủ của trợ lý này không chấp nhận khóa của Viewshed.
trouble-next-key_refused = Hãy báo cho chủ sở hữu trợ lý hoặc quản trị viên: cần có khóa mới.
trouble-out_of_quota = Tài khoản dùng cho mô hình của trợ lý này đã hết hạn mức.
trouble-next-out_of_quota = Hãy báo cho quản trị viên để bổ sung.
trouble-too_long = Nội dung quá dài so với mô hình của trợ lý.
trouble-next-too_long = Hãy rút ngắn tin nhắn, hoặc bắt đầu cuộc trò chuyện mới.
trouble-refused = Máy chủ của trợ lý này đã từ chối yêu cầu.
trouble-next-refused = Hãy thử diễn đạt khác. Nếu vẫn vậy, hãy báo cho chủ sở hữu trợ lý, người xem được lỗi.
trouble-no_answer = Trợ lý đã kết thúc mà không viết câu trả lời.
trouble-next-no_answer = Hãy gửi lại tin nhắn, có thể bằng cách diễn đạt khác.
trouble-access_changed = Trợ lý hoặc quyền truy cập đã thay đổi trước khi tin nhắn này được trả lời.
trouble-next-access_changed = Hãy gửi lại để được trả lời từ những gì bạn được xem lúc này.
trouble-internal = Viewshed gặp sự cố.
trouble-next-internal = Hãy gửi lại tin nhắn. Nếu vẫn vậy, hãy báo cho quản trị viên.
