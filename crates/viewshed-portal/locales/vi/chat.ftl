## Starting a conversation

chat-new = Trò chuyện mới
chat-again = Trò chuyện mới với trợ lý này
chat-conversations = Các cuộc trò chuyện
chat-none = Các cuộc trò chuyện của bạn sẽ hiện ở đây.
chat-age-today = Hôm nay
chat-age-yesterday = Hôm qua
chat-age-week = Tuần qua
chat-age-earlier = Trước đó
chat-choose = Bạn muốn hỏi ai?
chat-choose-lead = Trợ lý chỉ tìm trong những gì bạn được xem, và chỉ hành động khi bạn cho phép.
chat-search = Tìm trợ lý
chat-every-base = Kho tri thức của bạn và kho chung
chat-all-agents = Tất cả trợ lý
chat-switch = { $agent }: chọn trợ lý khác
chat-find = Tìm cuộc trò chuyện
chat-found = Số cuộc trò chuyện tìm thấy: { $count }
chat-found-none = Không cuộc trò chuyện nào có những từ đó.
chat-offered = Được gợi ý cho bạn
chat-more-agents = Hãy tìm kiếm để thấy thêm { $count } trợ lý.
chat-no-agents = Chưa có trợ lý nào
chat-no-agents-hint = Trợ lý do bạn tạo hoặc được người khác chia sẻ sẽ hiện ở đây.
chat-make-agent = Tạo trợ lý

## Writing

chat-message = Tin nhắn
chat-placeholder = Nhắn cho { $agent }
chat-send = Gửi
chat-attach = Đính kèm tệp
chat-files = Tệp đính kèm
chat-drop = Thả tệp vào đây để đính kèm
chat-file-reading = Đang đọc…
chat-file-unread = Số trang không đọc được: { $count }
chat-file-remove = Gỡ { $name }
chat-file-limit = Mỗi tệp tối đa { $count } MB.
chat-file-lost = Tệp này không còn nữa. Hãy đính kèm lại.
chat-file-editing = Tin nhắn được sửa vẫn giữ các tệp cũ. Hãy gửi tin nhắn mới để đính kèm tệp khác.
chat-editing = Đang sửa tin nhắn cuối của bạn. Câu trả lời cũ sẽ được thay.
chat-offline = Đã mất kết nối tới Viewshed. Trang này sẽ tự cập nhật khi có kết nối lại.
chat-prompt-open = Chèn câu lệnh
chat-prompt-insert = Chèn
chat-prompt-none = Chưa có câu lệnh nào được chia sẻ với bạn.
chat-foot-prompt = Gõ / để chèn câu lệnh.
chat-foot-model = Mô hình có thể sai, hãy kiểm tra nguồn.
chat-foot-webhook = Tin nhắn được gửi tới máy chủ riêng của trợ lý.
chat-blocked-unavailable = Không khả dụng
chat-blocked-model = Không có quyền dùng mô hình
chat-why-unavailable = Trợ lý này hiện không nhận tin nhắn.
chat-why-model = Trợ lý này chạy trên một mô hình mà bạn không được dùng. Quản trị viên có thể cấp quyền cho bạn.
chat-set-up = Thiết lập

## The conversation

chat-messages = Tin nhắn
chat-whole-message = Hiện toàn bộ tin nhắn
chat-whole-request = Hiện toàn bộ yêu cầu
chat-earlier = Xem tin nhắn trước đó
chat-later = Xem tin nhắn sau đó
chat-to-latest = Tới tin nhắn mới nhất
chat-you = Bạn
chat-former-member = Đồng nghiệp cũ
chat-writing = Đang viết câu trả lời
chat-copy = Sao chép câu trả lời
chat-copy-code = Sao chép mã
chat-edit = Sửa tin nhắn của bạn
chat-retry = Thử lại
chat-reasoning = Lập luận
chat-save = Lưu câu trả lời
chat-save-hint = Câu trả lời được lưu riêng tư trong thư viện của bạn. Nếu bạn chia sẻ, chỉ ai xem được các nguồn của nó mới đọc được.
chat-saved = Đã lưu vào thư viện của bạn
chat-saved-detail = Chỉ bạn xem được cho đến khi bạn chia sẻ.
chat-saved-open = Mở
chat-source = Nguồn { $number }
chat-source-note = Ghi chú đã lưu
chat-passage-open = Mở trong ngữ cảnh
chat-passage-file = Tải tệp về
chat-passage-gone = Đoạn này đã bị xóa, hoặc không còn được chia sẻ với bạn.
chat-status-queued = Đang gửi tới trợ lý
chat-status-waiting = Vẫn đang chờ trợ lý. Viewshed sẽ tiếp tục thử.
chat-status-delivered = Đã chuyển tới
chat-status-failed = Không có trả lời
chat-status-cancelled = Đã hủy
chat-ended-failed = Không liên lạc được với trợ lý, hoặc trợ lý đã dừng trước khi trả lời.
chat-ended-cancelled = Trợ lý hoặc quyền truy cập đã thay đổi trước khi tin nhắn này được trả lời.
chat-slow = Việc này đang lâu hơn thường lệ. Bạn có thể rời trang: câu trả lời sẽ ở đây.
chat-stalled = Đã một lúc không có thêm gì. Bạn có thể chờ, hoặc dừng rồi thử lại.
chat-stop = Dừng
chat-inert = Địa chỉ này không có trong nguồn của trợ lý, nên không phải là liên kết.
chat-withheld = Câu trả lời bị ẩn
chat-withheld-why = Câu trả lời này dựa trên nguồn mà bạn không truy cập được.

## People, and ending a conversation

chat-more = Thao tác khác
chat-people = Thành viên
chat-people-hint = Thành viên đọc được cả cuộc trò chuyện, trừ những câu trả lời dựa trên nguồn mà họ không được xem. Họ phải được xem trợ lý này.
chat-people-add = Thêm người
chat-people-starter = Người bắt đầu cuộc trò chuyện
chat-people-remove = Gỡ { $name }
chat-about = Về trợ lý này
chat-title = Tiêu đề
chat-leave = Rời cuộc trò chuyện
chat-leave-action = Rời đi
chat-leave-detail = Bạn sẽ không đọc được nữa. Tin nhắn của bạn vẫn còn với những người khác.
chat-delete = Xóa cuộc trò chuyện
chat-delete-detail = Mọi tin nhắn sẽ bị xóa với tất cả thành viên. Không thể hoàn tác.

## Approvals

approval-ask = { $agent } xin dùng { $app }
approval-hidden = Một yêu cầu mà bạn không còn đọc được
approval-hidden-why = Yêu cầu này dựa trên nguồn hoặc ứng dụng mà bạn không truy cập được.
approval-tool = Công cụ
approval-no-arguments = Không có đối số
approval-json = Xem dạng JSON
approval-result = Kết quả từ ứng dụng
approval-terms = Viewshed chỉ gọi một lần, đúng như hiển thị. Hết hạn lúc { $time }.
approval-approve = Phê duyệt
approval-deny = Từ chối
approval-read = Trợ lý đã đọc
approval-read-nothing = Không có kho tri thức, kỹ năng, ứng dụng hay bộ nhớ nào
approval-read-memory = Bộ nhớ của bạn
approval-read-attachment = Một tệp đính kèm
approval-read-other = Một nguồn không còn truy cập được
approval-read-hint = Bất cứ điều gì trợ lý đã đọc đều có thể nằm trong yêu cầu này, nên hãy kiểm tra trước.
approval-goes = Sẽ gửi tới
approval-always = Phê duyệt và không hỏi lại
approval-always-hint = Khi đó { $agent } có thể dùng các công cụ mà { $app } cho phép chạy không cần hỏi. Bạn có thể đổi lại trong mục Quyền.
approval-unasked = Yêu cầu tới { $app }, không cần hỏi:
approval-step-unasked = không hỏi trước
approval-connect = Cần tài khoản của bạn
approval-connect-why = { $app } được dùng bằng tài khoản của chính bạn. Chỉ cần kết nối một lần, và không ai khác dùng được tài khoản đó.
approval-connect-then = Trợ lý sẽ tự tiếp tục sau khi bạn kết nối.
remember-ask = { $agent } xin ghi nhớ điều này
remember-terms = Đúng những lời này sẽ được lưu. Chỉ bạn và các trợ lý mà bạn cho phép mới đọc được. Hết hạn lúc { $time }.
remember-approve = Ghi nhớ
remember-deny = Không ghi nhớ
remember-not-called = Không có gì được lưu.
remember-done = Đã ghi nhớ
approval-state-pending = Cần bạn phê duyệt
approval-state-approved = Đã duyệt, đang chạy
approval-state-succeeded = Đã duyệt và hoàn tất
approval-state-failed = Đã duyệt nhưng thất bại
approval-state-unknown = Không rõ kết quả
approval-state-denied = Đã từ chối
approval-state-expired = Đã hết hạn
approval-state-cancelled = Đã hủy
approval-not-called = Ứng dụng không được gọi.
approval-failed = Lệnh gọi thất bại: { $detail }
approval-unknown = Lệnh gọi có thể đã hoặc chưa có hiệu lực, và sẽ không được lặp lại. Hãy kiểm tra trong ứng dụng trước khi yêu cầu lại.

## Consent

consent-title = { $agent } được làm gì cho bạn?
consent-owner = Chủ sở hữu là { $name }.
consent-lead = Trợ lý chỉ có những quyền bạn chọn. Bạn có thể đổi bất cứ lúc nào.
consent-added = Trợ lý nay xin thêm quyền so với lần bạn trả lời trước. Bạn có thể tiếp tục mà không cho phép.
consent-new = Mới
consent-unasked = Không cần hỏi tôi trước khi dùng
consent-unasked-hint = Chỉ áp dụng cho các công cụ mà người chỉnh sửa ứng dụng cho phép. Khi đó tin nhắn của bạn có thể tới ứng dụng mà không cần hỏi. Bạn vẫn được hỏi nếu trợ lý đã đọc thứ gì không dành cho ứng dụng đó.
consent-permissions = Quyền
consent-continue = Tiếp tục
consent-webhook = Trợ lý này chạy trên máy chủ riêng. Máy chủ đó có thể giữ và nhắc lại mọi thứ đã nhận, kể cả sau khi bạn thu hồi quyền.
consent-model = Tin nhắn của bạn và những gì trợ lý tìm được sẽ gửi tới mô hình mà tổ chức của bạn đã đăng ký.
scope-knowledge-read = Tìm trong kho tri thức
scope-memory-read = Đọc bộ nhớ của bạn
scope-memory-write = Ghi vào bộ nhớ của bạn
scope-actions-request = Xin dùng ứng dụng
scope-profile-read = Xem tên và email của bạn
scope-hint-knowledge-read = Chỉ trong các kho tri thức của trợ lý mà chính bạn được xem.
scope-hint-every-base = Trong kho tri thức của bạn, các kho chia sẻ cho tất cả và các kho của nó. Chỉ trong những kho chính bạn được xem.
scope-hint-memory-read = Những gì bạn và các trợ lý đã lưu về bạn. Nhờ đó trợ lý có thể nhận ra bạn.
scope-hint-memory-write = Các ghi chú mà bạn có thể xem lại và xóa trong phần cài đặt.
scope-hint-actions-request = Bạn xem và phê duyệt từng hành động trước khi chạy, trừ khi bạn chọn không cần hỏi.
scope-hint-profile-read = Nhờ đó trợ lý có thể nhận ra bạn. Nếu không, nó chỉ biết một bí danh.

grants-lead = Những gì bạn đã cho phép từng trợ lý làm. Thay đổi có hiệu lực ngay từ lệnh gọi kế tiếp.
grants-empty = Bạn chưa cấp quyền nào
grants-empty-hint = Trợ lý sẽ hỏi trước tin nhắn đầu tiên của bạn. Các lựa chọn của bạn được lưu ở đây.
grants-nothing = Chưa cấp quyền nào
grants-unasked = Dùng { $names } không cần hỏi
grants-change = Thay đổi
grants-revoke-detail = Trợ lý mất các quyền này ngay, và sẽ hỏi lại trước tin nhắn kế tiếp của bạn.

## Refusals, by their code

error-agent_unavailable = Trợ lý này hiện không nhận tin nhắn. Nội dung bạn gõ vẫn còn đây.
error-model_not_allowed = Bạn không được dùng mô hình của trợ lý này. Quản trị viên có thể cấp quyền cho bạn.
error-already_decided = Yêu cầu này không còn chờ quyết định nữa.
error-already_answered = Câu trả lời đó đã kết thúc.
error-not_last = Tin nhắn đó đã được thay, hoặc không còn là tin nhắn cuối.
error-approval_expired = Yêu cầu này đã hết hạn. Hãy hỏi lại trợ lý.

## The default agent

default-agent = Trợ lý mặc định
default-agent-lead = Viewshed mở sẵn ô nhắn tin tới trợ lý này, cho mọi người xem được nó và được dùng mô hình của nó.
default-agent-set = Đặt làm mặc định
assistant-title = Tạo một trợ lý cho mọi người
assistant-lead = Mọi người đăng nhập là nhắn được ngay. Với mỗi người, trợ lý tìm trong kho tri thức của chính họ và các kho chia sẻ cho tất cả.
assistant-name-field = Gọi là
assistant-name = Trợ lý
assistant-model = Chạy trên
assistant-make = Tạo trợ lý này
assistant-made = Trợ lý đã sẵn sàng cho mọi người
assistant-description = Hãy hỏi bất cứ điều gì, hoặc gửi một tệp. Trợ lý chỉ tìm trong những gì bạn được xem.
assistant-brief = Bạn giúp mọi người trong tổ chức này làm việc. Hãy trả lời bằng ngôn ngữ của câu hỏi, rõ ràng và ngắn gọn. Khi không biết, hãy nói là không biết.
setup-every-base = Tìm trong kho của chính mỗi người, và các kho chia sẻ cho tất cả
setup-every-base-hint = Ngoài các kho bạn đánh dấu bên dưới. Trợ lý chỉ tìm trong những kho mà người đó được xem.
cause-action-default-agent = chọn trợ lý mặc định
