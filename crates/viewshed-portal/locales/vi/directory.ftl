## People

people-search = Tìm theo tên hoặc email
people-any = Mọi trạng thái
person-active = Hoạt động
person-inactive = Ngừng hoạt động
person-suspended = Tạm khóa
person-disabled = Vô hiệu hóa
person-disabled-hint = Nhà cung cấp danh tính đã vô hiệu hóa tài khoản này. Chỉ có thể bật lại ở đó.
person-new = Thêm người
person-sees = Họ xem được gì
person-add-group = Thêm vào nhóm
person-no-groups = Chưa thuộc nhóm nào.
person-roles-hint = Ngoài vai trò Member và vai trò từ các nhóm của họ.
person-suspend = Tạm khóa
person-suspend-named = Tạm khóa { $name }?
person-suspend-hint = Phiên đăng nhập và mã truy cập của họ chấm dứt hẳn. Những gì họ sở hữu và chia sẻ vẫn còn.
person-restore = Mở khóa
person-restore-hint = Họ có thể đăng nhập lại. Phiên và mã truy cập cũ không được khôi phục.
person-remove = Xóa vĩnh viễn
person-remove-named = Xóa vĩnh viễn { $name }?
person-remove-hint = Bộ nhớ cá nhân của họ bị xóa và tài nguyên của họ không còn chủ sở hữu.

## Groups and departments

units-search-group = Tìm nhóm
units-search-department = Tìm phòng ban
unit-new-group = Nhóm mới
unit-new-department = Phòng ban mới
units-empty-group = Chưa có nhóm nào
units-empty-department = Chưa có phòng ban nào
units-empty-hint-group = Nhóm giúp chia sẻ hoặc ẩn với nhiều đồng nghiệp cùng lúc.
units-empty-hint-department = Mỗi người thuộc nhiều nhất một phòng ban. Có thể chia sẻ với cả phòng ban.
unit-source-scim = Từ SCIM
unit-source-claim = Từ đăng nhập
unit-outside = Tên và thành viên của nhóm do nhà cung cấp danh tính quản lý. Hãy thay đổi ở đó.
unit-delete-detail = Thành viên sẽ mất những gì được chia sẻ và vai trò được cấp qua đây. Những gì đang ẩn vẫn tiếp tục ẩn với họ.
group-roles-hint = Mọi thành viên đều có các vai trò này.
members-search = Tìm thành viên
members-empty = Chưa có thành viên
members-empty-hint = Quy tắc liên quan sẽ áp dụng ngay khi có người được thêm vào.
member-add = Thêm thành viên
member-added = Đã thêm
member-removed = Đã gỡ
member-remove = Gỡ { $name } khỏi { $unit }?
member-remove-detail = Họ sẽ mất những gì được chia sẻ qua đó và có thể thấy những gì đang bị ẩn qua đó.
member-move = Chuyển họ sang { $unit }?
member-move-detail = Mỗi người chỉ thuộc một phòng ban, nên họ sẽ rời phòng ban hiện tại và mất những gì được chia sẻ với nơi đó.

## Roles

roles-title = Mọi người được làm gì
roles-lead = Vai trò cấp quyền hạn. Không vai trò nào, kể cả Admin, cho phép xem thêm tài nguyên.
person-group-roles = Vai trò từ các nhóm
person-role-through = Từ { $groups }
person-no-group-roles = Không nhóm nào của họ mang vai trò.
roles-save = Lưu vai trò
role-new = Vai trò mới
role-built-in = Có sẵn
role-fixed = Không thể sửa vai trò có sẵn này. Nếu cần bộ quyền khác, hãy tạo vai trò mới.
role-about-member = Ai cũng có
role-about-admin = Mọi quyền hạn
role-about-compliance = Rà soát, thay đổi mọi chia sẻ và đọc nhật ký kiểm toán
role-about-auditor = Đọc danh mục và nhật ký kiểm toán
role-delete-detail = Mọi người và nhóm đang có vai trò này sẽ mất các quyền hạn của nó.
role-resources = Tài nguyên
role-resources-hint = Quản lý nghĩa là sửa mọi tài nguyên họ xem được và đặt tài nguyên họ chia sẻ lên kệ người khác.
role-holders = Đã cấp cho { $count } người
role-holders-hint = Cấp vai trò trên trang của một người hoặc nhóm. Danh sách không gồm người có vai trò qua nhóm.
capabilities-count = { $count } quyền hạn
capability-create = Tạo
capability-manage = Quản lý
capability-publish_org = Chia sẻ với mọi người
capability-visibility-manage = Quản lý mọi chia sẻ
capability-directory-manage = Quản lý danh bạ
capability-audit-read = Đọc nhật ký kiểm toán
capability-settings-manage = Quản lý cài đặt hệ thống
capability-hint-visibility-manage = Đổi quy tắc và chủ sở hữu của mọi tài nguyên. Họ có thể tự chia sẻ cho mình; nhật ký kiểm toán sẽ đánh dấu việc đó.
capability-hint-directory-manage = Người, nhóm, phòng ban và vai trò, trong phạm vi quyền hạn của chính họ.
capability-hint-audit-read = Gồm cả danh mục và việc ai xem được gì. Không thay đổi được gì.
capability-hint-settings-manage = Đăng nhập, lời mời, khóa dịch vụ và mô hình. Họ kiểm soát ai đăng nhập với danh tính nào.
capability-of = { $type }: { $verb }
