## Preferences

language = Ngôn ngữ
time-zone = Múi giờ
theme = Giao diện trên trình duyệt này
theme-system = Tự động
theme-light = Sáng
theme-dark = Tối
theme-hint-system = Theo thiết bị của bạn
theme-hint-light = Luôn sáng
theme-hint-dark = Luôn tối

## Tokens

tokens-title = Mã truy cập cá nhân
tokens-lead = Mã truy cập cho phép tập lệnh hoặc ứng dụng MCP hoạt động với đúng quyền của bạn.
tokens-empty = Bạn chưa có mã truy cập
tokens-empty-hint = Hãy tạo một mã để dùng câu lệnh, kỹ năng và tri thức từ ứng dụng khác.
token-new = Tạo mã mới
token-made = Mã truy cập mới của bạn
token-name-hint = Nơi sẽ dùng, để sau này bạn biết thu hồi thì ảnh hưởng tới đâu.
token-life = Hết hạn sau
token-expires = Hết hạn ngày { $date }
token-expired = Đã hết hạn
token-mcp-only = Chỉ MCP
token-mcp-only-hint = Chỉ dùng được trong ứng dụng MCP, không mở được gì khác.

## Service keys

keys-lead = Khóa cho phép hệ thống khác làm việc với Viewshed mà không nhân danh cá nhân nào.
keys-empty = Chưa có khóa dịch vụ
keys-empty-hint = Chỉ cần khóa cho nhà cung cấp danh tính hoặc hệ thống muốn hỏi ai được xem gì.
key-new = Tạo khóa mới
key-made = Khóa mới
key-scopes = Mục đích
key-scope-authzen = AuthZEN
key-scope-scim = SCIM
key-scope-act_as = Nhân danh bất kỳ ai
key-scope-import = Nhập dữ liệu
key-scope-hint-authzen = Hỏi ai được xem gì
key-scope-hint-scim = Thay đổi danh bạ: hãy coi như khóa quản trị
key-by-command = Khóa nhân danh người dùng hoặc nhập dữ liệu chỉ tạo được bằng lệnh viewshed.

## Getting started

checklist-title = Thiết lập tổ chức
checklist-progress = Đã xong { $done } trên { $count }
task-people = Thêm mọi người
task-groups = Tạo nhóm để chia sẻ
task-sign-in = Kết nối đăng nhập một lần
task-model = Đăng ký mô hình
task-share = Tạo tài nguyên đầu tiên
task-hint-people = Từng người, từ bảng tính hoặc từ nhà cung cấp danh tính.
task-hint-groups = Quy tắc theo nhóm tự cập nhật khi có người vào hoặc rời nhóm.
task-hint-sign-in = Entra, Okta hoặc nhà cung cấp OpenID Connect khác. Trong lúc chờ, hãy mời bằng liên kết.
task-hint-model = Giúp mọi người tạo trợ lý mà không cần máy chủ riêng.
task-hint-share = Tạo câu lệnh chỉ mất một phút. Hãy chia sẻ rồi xem ai thấy được.
invite-title = Mời một người
invite-lead = Dành cho người có trong danh bạ nhưng chưa từng đăng nhập. Liên kết dùng được một lần trong bảy ngày.
invite = Tạo lời mời
invite-made = Hãy gửi liên kết này cho họ
error-already_signed_in = Người này đã từng đăng nhập nên không thể mời. Nếu họ không vào được, hãy chạy viewshed sign-in-link trên máy chủ.
error-person_inactive = Người này đang bị tạm khóa hoặc vô hiệu hóa.
error-too_many_tokens = Bạn đã có số mã tối đa. Hãy thu hồi bớt một mã.
error-too_many_keys = Đã đạt số khóa tối đa. Hãy thu hồi bớt một khóa.
