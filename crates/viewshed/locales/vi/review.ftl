## The inventory

any-level = Mọi quyền xem
any-owner = Mọi chủ sở hữu
owner-inactive = Chủ sở hữu ngừng hoạt động
hidden-from-names = Ẩn với { $names }
export-csv = Xuất CSV
inventory-empty = Chưa ai tạo tài nguyên nào
inventory-empty-hint = Mọi tài nguyên sẽ được liệt kê ở đây cùng quy tắc, bất kể ai xem được.

## One person

person-sees-start = Xem bằng góc nhìn của một người
person-sees-start-hint = Chọn một người để liệt kê mọi thứ họ xem được, kèm quy tắc tương ứng.
person-sees-count = { $name } xem được { $count } tài nguyên
person-sees-nothing = { $name } không xem được gì ở đây
person-sees-nothing-hint = Họ đã ngừng hoạt động, hoặc chưa được chia sẻ tài nguyên nào thuộc loại này.

## Leavers

leavers-title = Bàn giao tài nguyên
leavers-lead = Những gì người nghỉ việc đã chia sẻ vẫn còn đó, nhưng cần có người tiếp quản.
leavers-pick = Ai sắp nghỉ việc?
leavers-empty = Không có gì cần bàn giao
leavers-empty-hint = Không có tài nguyên nào ở đây cần chủ sở hữu mới.
select-all = Chọn tất cả trên trang này
transfer = Chuyển mục đã chọn
transfer-to = Chủ sở hữu mới
transfer-none = Hãy chọn ít nhất một tài nguyên.
transfer-confirm = Chuyển { $count } tài nguyên cho { $name }?
transfer-detail = Người này sẽ mở, sửa và chia sẻ được, kể cả mục riêng tư. Chủ cũ chỉ còn quyền theo quy tắc. Mọi quy tắc được giữ nguyên.
transfer-done = { $count } tài nguyên đã thuộc về { $name }
