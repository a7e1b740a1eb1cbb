## Words that many pages use

save = Lưu
saved = Đã lưu
cancel = Hủy
close = Đóng
done = Xong
confirm = Xác nhận
create = Tạo
created = Đã tạo
add = Thêm
edit = Chỉnh sửa
remove = Gỡ
delete = Xóa
deleted = Đã xóa
discard = Bỏ thay đổi
revoke = Thu hồi
revoked = Đã thu hồi
retry = Thử lại
search = Tìm kiếm
download = Tải xuống
copy = Sao chép
copied = Đã sao chép
copy-by-hand = Trình duyệt không cho sao chép. Văn bản đã được chọn: hãy nhấn Ctrl+C.
name = Tên
email = Email
description = Mô tả
status = Trạng thái
actions = Thao tác
never = Chưa bao giờ
none = Không có
owner = Chủ sở hữu
no-owner = Không có chủ sở hữu
no-matches = Không có kết quả
no-matches-hint = Hãy kiểm tra chính tả hoặc bớt bộ lọc.
secret-once = Hãy sao chép ngay. Thông tin này sẽ không hiển thị lại.
people-count = { $count } người
resources-count = { $count } tài nguyên
kind-person = Cá nhân
kind-group = Nhóm
kind-department = Phòng ban
deleted-person = { $name } (người đã bị gỡ)
deleted-group = { $name } (nhóm đã xóa)
deleted-department = { $name } (phòng ban đã xóa)

pages = Phân trang
previous = Trước
next = Sau
pager-range = { $first }–{ $last } trên { $count }

picker-placeholder = Nhập tên
picker-targets = Thêm người, nhóm hoặc phòng ban
picker-none = Không có tên nào khớp
picker-choose = Hãy chọn một tên trong danh sách.

## Resource types

type-agent = Trợ lý
type-skill = Kỹ năng
type-prompt = Câu lệnh
type-knowledge_base = Kho tri thức
type-connected_app = Ứng dụng kết nối
type-artifact = Tệp thành phẩm
types-agent = Trợ lý
types-skill = Kỹ năng
types-prompt = Câu lệnh
types-knowledge_base = Kho tri thức
types-connected_app = Ứng dụng
types-artifact = Thành phẩm

## Refusals, by their code

error-offline = Không kết nối được tới Viewshed. Hãy kiểm tra mạng rồi thử lại.
error-signed_out = Bạn đã đăng xuất. Hãy đăng nhập lại ở thẻ khác rồi tải lại trang này.
error-not_found = Mục này không tồn tại hoặc không còn được chia sẻ với bạn.
error-precondition_failed = Có người đã sửa mục này trong lúc bạn chỉnh sửa. Hãy sao chép nội dung của bạn rồi tải lại trang.
error-too_large = Nội dung quá lớn. { $detail }
error-unavailable = Viewshed tạm thời chưa phản hồi được. Hãy thử lại sau giây lát.
error-unexpected = Đã xảy ra lỗi. Hãy thử lại.
error-invalid_request = Yêu cầu không hợp lệ: { $detail }
error-forbidden = Bạn không được phép làm việc này: { $detail }
error-capability_required = Vai trò của bạn không cho phép việc này: { $detail }
error-version_conflict = Có người đã đổi chia sẻ trước bạn.
error-unknown_target = Một người, nhóm hoặc phòng ban bạn chọn không còn tồn tại.
error-resource_unreachable = Tài nguyên không có chủ sở hữu nên sẽ không ai xem được. Hãy chia sẻ cho ai đó hoặc giao chủ sở hữu trước.
error-own_resource = Tài nguyên của bạn luôn nằm trên kệ.
error-not_shelvable = Kho tri thức không được đặt lên kệ.
error-last_admin = Làm vậy sẽ không còn quản trị viên nào đang hoạt động. Hãy giao vai trò quản trị cho người khác trước.

## Phrases

delete-named = Xóa “{ $name }”?
revoke-named = Thu hồi “{ $name }”?
revoke-detail = Mọi thứ đang dùng nó sẽ ngừng hoạt động ngay. Không thể hoàn tác.
rename = Đổi tên
and-more = và { $count } mục khác
names-and-more =
    { $count ->
        [0] { $names }
       *[other] { $names } và { $count } mục khác
    }
days = { $count } ngày
created-on = Tạo ngày { $date }
last-used = Dùng lần cuối ngày { $date }
never-used = Chưa dùng lần nào
zone-hint = Múi giờ: { $zone }
secret-token = Mã truy cập
secret-key = Khóa
secret-url = Liên kết
error-csrf_failed = Trang này đã cũ. Hãy tải lại rồi thử lại.
