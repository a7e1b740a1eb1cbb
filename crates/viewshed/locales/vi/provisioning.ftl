## People from a spreadsheet

csv-import-title = Nhập người từ bảng tính
csv-import-lead = Thêm hoặc cập nhật nhiều người cùng lúc. Bạn sẽ xem trước các thay đổi rồi mới lưu.
csv-export = Xuất danh sách
csv-choose = Chọn tệp CSV hoặc thả vào đây
csv-choose-hint = Tệp lưu từ Excel hoặc Google Trang tính
csv-working = Đang kiểm tra tệp
csv-columns = Các cột
csv-columns-hint = Thứ tự tùy ý. Cột bị bỏ qua không làm thay đổi gì, và không ai bị xóa.
csv-column-email = Bắt buộc. Dùng để nhận ra từng người.
csv-column-name = Bắt buộc với người mới.
csv-column-department = Theo tên; chưa có thì được tạo. Ô trống sẽ đưa họ ra khỏi phòng ban.
csv-column-groups = Các tên cách nhau bằng ; hoặc |. Thay cho các nhóm được quản lý tại đây.
csv-column-locale = Ví dụ en hoặc vi.
csv-column-timezone = Ví dụ Asia/Ho_Chi_Minh.
csv-in-step = Danh bạ đã khớp với tệp này. Không có gì để nhập.
csv-count-new = { $count } mới
csv-count-changed = { $count } thay đổi
csv-count-same = { $count } giữ nguyên
csv-unsaved = chưa lưu
csv-ignored = Các cột này không được dùng: { $names }
csv-new-departments = Phòng ban mới: { $names }
csv-new-groups = Nhóm mới: { $names }
csv-new = Mới
csv-changed = Thay đổi
csv-joins = vào { $names }
csv-leaves = rời { $names }
csv-apply = Nhập { $count } người
csv-imported = Đã nhập

## SCIM

scim-title = Đồng bộ từ nhà cung cấp danh tính
scim-lead = Với SCIM, người mới, người nghỉ và các nhóm được tự động cập nhật vào đây.
scim-key-new = Khóa SCIM mới
scim-address = Địa chỉ SCIM
scim-address-hint = Cung cấp địa chỉ này cho nhà cung cấp, cùng một khóa SCIM làm bearer token.
scim-waiting = Chưa nhận được gì. Số người và nhóm sẽ hiện ở đây khi lần đồng bộ đầu tiên bắt đầu.
scim-counted = Chỉ tính những gì nhà cung cấp đã gửi.
scim-users = Người
scim-groups = Nhóm
scim-last-change = Thay đổi gần nhất
scim-name-entra = Microsoft Entra ID
scim-name-okta = Okta
scim-steps-entra = Trong ứng dụng doanh nghiệp, mở Provisioning. Nhập địa chỉ vào Tenant URL, khóa vào Secret Token, và ánh xạ objectId sang externalId.
scim-steps-okta = Trong phần tích hợp ứng dụng, bật SCIM. Nhập địa chỉ vào connector base URL, userName làm định danh duy nhất, và khóa vào HTTP Header.
scim-catch-entra = Entra không gửi thành viên của nhóm lồng nhau, nên việc ẩn với một nhóm sẽ bỏ sót họ.
scim-catch-okta = Okta không gửi gì khi tạm khóa một người. Hãy vô hiệu hóa hoặc bỏ gán họ, hoặc tạm khóa họ tại đây.

user-types-title = Nhóm theo loại người dùng
user-types-lead = Nhà cung cấp gửi nhóm muộn hơn gửi người. Loại người dùng đã ánh xạ có hiệu lực cùng lúc với người đó, nên cộng tác viên không lúc nào bị coi là nhân viên.
user-types-empty = Chưa ánh xạ loại người dùng nào
user-types-empty-hint = Nếu bạn ẩn tài nguyên với cộng tác viên, hãy ánh xạ loại người dùng của họ vào nhóm đó trước lần đồng bộ đầu tiên.
user-type-new = Ánh xạ loại người dùng
user-type-value = Giá trị của userType
user-type-hint = Nhóm giữ nguyên thành viên. Khi còn ánh xạ, chỉ loại người dùng mới đưa người vào hoặc ra khỏi nhóm.
user-type-is = userType là “{ $name }”
user-type-end-named = Ngừng ánh xạ “{ $name }”?
user-type-end-detail = Nhóm giữ nguyên thành viên, nhưng người mới thuộc loại này sẽ không vào nhóm nữa. Những gì ẩn với nhóm sẽ không ẩn với họ.
