## Navigation

skip-to-content = Chuyển đến nội dung
menu = Trình đơn
nav-main = Các mục
nav-library = Thư viện
nav-chat = Trò chuyện
nav-knowledge = Tri thức
nav-settings = Cài đặt của tôi
nav-administration = Quản trị
nav-directory = Danh bạ
nav-review = Rà soát truy cập
nav-system = Hệ thống
lead-settings = Tùy chọn của bạn và những gì được hoạt động nhân danh bạn.
lead-directory = Những ai thuộc tổ chức và mỗi người được làm gì.
lead-review = Ai xem được gì và vì sao. Ở đây chỉ có tên và quy tắc, không có nội dung.
lead-system = Cách mọi người đăng nhập và những gì Viewshed kết nối tới.
tab-preferences = Tùy chọn
tab-tokens = Mã truy cập
tab-mcp = Ứng dụng MCP
tab-grants = Quyền đã cấp
tab-memory = Bộ nhớ
tab-people = Người dùng
tab-groups = Nhóm
tab-departments = Phòng ban
tab-roles = Vai trò
tab-import = Nhập
tab-inventory = Danh mục
tab-person = Theo người
tab-leavers = Người nghỉ việc
tab-audit = Nhật ký kiểm toán
tab-checklist = Bắt đầu
tab-sign-in = Đăng nhập
tab-provisioning = Đồng bộ tài khoản
tab-keys = Khóa dịch vụ
tab-models = Mô hình
how-it-works = Cách chia sẻ hoạt động

## Signing in

sign-in = Đăng nhập
sign-out = Đăng xuất
sign-in-title = Đăng nhập Viewshed
sign-in-lead = Trợ lý, kỹ năng, câu lệnh và tri thức của tổ chức, ở cùng một nơi.
sign-in-by-link = Ở đây không dùng mật khẩu. Nếu bạn đã nhận được liên kết đăng nhập, hãy mở nó; nếu chưa, hãy hỏi quản trị viên.
sign-in-for-admins = Tôi là quản trị viên
sign-in-command = Chạy lệnh này trên máy cài Viewshed rồi mở liên kết được in ra.
link-title = Chào mừng đến với Viewshed
link-lead = Liên kết này đăng nhập cho bạn một lần, trên trình duyệt này.
link-spent-title = Liên kết này không còn dùng được
link-spent = Liên kết đăng nhập chỉ dùng được một lần và có thời hạn. Hãy xin liên kết mới.
link-other-ways = Cách đăng nhập khác

## Pages that cannot be shown

failure-missing = Không có gì ở đây
failure-hint-missing = Trang này không tồn tại hoặc chưa được chia sẻ với bạn.
failure-forbidden = Bạn không có quyền mở trang này
failure-hint-forbidden = Vai trò của bạn không bao gồm trang này. Quản trị viên có thể thay đổi điều đó.
failure-invalid = Địa chỉ này chưa đúng
failure-hint-invalid = Một phần địa chỉ không hợp lệ. Hãy kiểm tra lại liên kết.
failure-broken = Hiện chưa thể hiển thị trang này
failure-hint-broken = Chưa có gì bị thay đổi. Hãy thử lại sau giây lát.
failure-home = Về thư viện

## The demo

demo-note = Đây là một công ty giả định. Mỗi người thấy một thư viện khác nhau.
demo-switch = Đổi người xem
demo-person-maya = Trưởng phòng Kinh doanh, chia sẻ trợ lý và câu lệnh
demo-person-linh = Nhân viên phòng Kinh doanh
demo-person-tom = Cộng tác viên Kinh doanh: một số thứ Linh thấy bị ẩn với anh ấy
demo-person-jonas = Nhân viên phòng Kỹ thuật
demo-person-priya = Rà soát ai xem được gì, nhưng không xem nội dung
demo-person-alex = Quản trị viên: có mọi quyền hạn nhưng không xem được nhiều hơn
