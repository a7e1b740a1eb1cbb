## An agent's page

agent-chat = Bắt đầu trò chuyện
agent-uses = Trợ lý có thể dùng
agent-uses-hint = Chỉ những gì cũng được chia sẻ với bạn mới hiện ở đây và được dùng cho bạn.
agent-uses-nothing = Không có kho tri thức, kỹ năng hay ứng dụng nào mà bạn được xem.
agent-asks = Quyền mà trợ lý xin
agent-asks-nothing = Không gì ngoài tin nhắn của bạn.
agent-granted = Đã cấp
agent-not-granted = Chưa cấp
agent-change = Thay đổi quyền

operations-title = Vận hành
operations-lead = Chỉ chủ sở hữu là bạn thấy phần này. Ở đây không bao giờ hiện ai đã viết hay viết gì.
operations-sign-in-by = Hãy đăng nhập bằng đăng nhập một lần ít nhất mỗi tuần một lần, nếu không trợ lý này sẽ dừng cho tới khi bạn đăng nhập. Hạn tiếp theo: { $time }.
operations-health = Tình trạng
health-healthy = Hoạt động tốt
health-failing = Đang lỗi
health-untried = Chưa thử
health-unavailable = Không khả dụng
operations-last = Lần chuyển gần nhất
operations-version = Phiên bản thiết lập
operations-deliveries = Các lần chuyển
operations-time = Thời gian
operations-delivery = Lần chuyển
operations-attempts = Số lần thử
operations-none = Chưa có lần chuyển nào. Mỗi tin nhắn gửi tới trợ lý sẽ được liệt kê ở đây.
delivery-queued = Đang chờ
delivery-delivered = Đã chuyển tới
delivery-answered = Đã trả lời
delivery-failed = Thất bại
delivery-cancelled = Đã hủy

## Editing an agent

setup-title = Cách trợ lý trả lời
setup-lead = Chọn mô hình và viết hướng dẫn, hoặc kết nối máy chủ của riêng bạn.
setup-model = Mô hình
setup-model-hint = Viewshed tìm kiếm và hỏi mô hình. Bạn không cần máy chủ.
setup-webhook = Máy chủ của bạn
setup-webhook-hint = Viewshed gửi từng tin nhắn tới đó bằng webhook có chữ ký.
setup-model-field = Mô hình
setup-model-other = Mô hình hiện tại
setup-no-models = Chưa có mô hình nào mà bạn được dùng. Quản trị viên đăng ký mô hình trong phần Hệ thống.
setup-instructions = Hướng dẫn
setup-instructions-hint = Trợ lý dùng để làm gì và nên trả lời ra sao. Người dùng có thể khiến mô hình nhắc lại phần này, nên đừng ghi bí mật vào đây.
setup-more = Cài đặt khác
setup-search-first = Tìm kiếm trước mỗi câu trả lời
setup-search-first-hint = Nếu tắt, mô hình chỉ tìm khi tự thấy cần, điều mà mô hình nhỏ có thể không làm.
setup-max-steps = Số bước tối đa cho một câu trả lời
setup-max-steps-hint = Mỗi bước là một lần hỏi mô hình, trong đó mô hình có thể tìm kiếm, đọc hoặc dùng ứng dụng.
setup-url = Địa chỉ webhook
setup-url-hint = Một địa chỉ HTTPS công khai, trừ khi người vận hành cho phép địa chỉ khác.
setup-knowledge_base = Kho tri thức
setup-skill = Kỹ năng
setup-connected_app = Ứng dụng kết nối
setup-hint-knowledge_base = Tài liệu mà trợ lý dựa vào để trả lời. Chọn một kho không chia sẻ kho đó với ai: mỗi người chỉ nhận câu trả lời từ những kho mà họ được xem.
setup-hint-skill = Các quy trình viết sẵn, được trợ lý đọc khi hợp với công việc. Mỗi kỹ năng chỉ dùng cho người được xem nó.
setup-hint-connected_app = Các hệ thống khác mà trợ lý có thể thao tác, như hệ thống phiếu hỗ trợ. Người dùng phê duyệt từng lệnh gọi, trừ khi họ và người chỉnh sửa ứng dụng chọn khác đi.
setup-none-knowledge_base = Bạn chưa được xem kho tri thức nào.
setup-none-skill = Bạn chưa được xem kỹ năng nào.
setup-none-connected_app = Bạn chưa được xem ứng dụng kết nối nào.
setup-find = Tìm thêm theo tên
setup-scopes = Các quyền sẽ xin
setup-scopes-hint = Mỗi người tự quyết định cấp quyền nào, trước tin nhắn đầu tiên.
setup-scope-knowledge-read = Tìm trong kho tri thức
setup-scope-memory-read = Đọc bộ nhớ của họ
setup-scope-memory-write = Ghi vào bộ nhớ của họ
setup-scope-actions-request = Xin dùng ứng dụng
setup-scope-profile-read = Xem tên và email của họ
setup-afresh = Bắt đầu lại với mô hình hoặc địa chỉ mới?
setup-afresh-detail = Quyền của mọi người bị xóa và sẽ được hỏi lại. Thông tin xác thực hết hiệu lực, tin nhắn và yêu cầu phê duyệt đang chờ bị hủy, các kho tri thức, kỹ năng hay ứng dụng mà bạn không được xem bị gỡ khỏi trợ lý.

credentials-title = Thông tin xác thực
credentials-lead = Máy chủ của bạn cần mã truy cập để trả lời, và khóa ký để kiểm tra rằng dữ liệu đến từ Viewshed.
credentials-new = Tạo thông tin xác thực
credentials-made = Thông tin xác thực của trợ lý
credentials-grace = Thông tin xác thực cũ (nếu có) hết hiệu lực
credentials-grace-0 = Ngay lập tức
credentials-grace-3600 = Sau một giờ
credentials-grace-86400 = Sau một ngày
secret-signing_secret = Khóa ký
secret-public_key = Khóa công khai
secret-endpoint_id = Mã điểm nhận

takedown-title = Tạm ngừng
takedown-ask = Tạm ngừng “{ $name }”?
takedown-detail = Dừng ngay mọi lần chuyển và lệnh gọi, hủy những gì đang chờ. Các cuộc trò chuyện vẫn đọc được.
takedown-action = Tạm ngừng
takedown-done = Đã tạm ngừng
takedown-active = Không ai nhắn được cho trợ lý cho đến khi bạn bật lại.
takedown-restore = Bật lại
takedown-restored = Trợ lý đã hoạt động lại

## A stored key

bearer-stored-false = Không bắt buộc. Được gửi dạng bearer token và sẽ không hiện lại.
bearer-stored-true = Để trống để giữ khóa đã lưu.

## Models

models-lead = Các máy chủ trò chuyện tương thích OpenAI để chạy trợ lý. Được xem một trợ lý không có nghĩa là được dùng mô hình của nó.
models-empty = Chưa có mô hình nào
models-empty-hint = Thêm một mô hình để mọi người tạo trợ lý mà không cần máy chủ riêng.
model-add = Thêm mô hình
model-edit = Sửa “{ $name }”
model-name-hint = Tên hiển thị khi mọi người chọn mô hình.
model-url = Địa chỉ gốc
model-url-hint = Phần đứng trước /chat/completions. Địa chỉ nội bộ cần tùy chọn --allow-egress của máy chủ.
model-id = Mã mô hình
model-id-hint = Theo tên mà máy chủ đó dùng.
model-key = Khóa API
model-audience = Ai được dùng
model-everyone = Mọi người
model-nobody = Chưa có ai
model-daily = Số tin nhắn mỗi người mỗi ngày
model-daily-hint = Để trống nếu không giới hạn.
model-allowance = { $count } tin nhắn mỗi người mỗi ngày
model-unlimited = Không giới hạn mỗi ngày
model-delete-detail = Các trợ lý chạy trên mô hình này sẽ ngừng trả lời cho đến khi được gán mô hình khác. Khóa của nó bị xóa.
model-afresh = Đổi địa chỉ của mô hình?
model-afresh-detail = Khóa và các header đã lưu bị xóa, các kho tri thức không còn chỉ định mô hình này, và các tin nhắn đang chờ nó bị hủy.
