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
select-every-page = Chọn cả { $count } mục, trên mọi trang
transfer = Chuyển mục đã chọn
transfer-to = Chủ sở hữu mới
transfer-none = Hãy chọn ít nhất một tài nguyên.
transfer-confirm = Chuyển { $count } tài nguyên cho { $name }?
transfer-detail = Chủ cũ chỉ còn quyền theo quy tắc. Mọi quy tắc được giữ nguyên.
transfer-opens = { $name } sẽ mở, sửa và chia sẻ được, kể cả mục riêng tư.
transfer-opens-some = { $name } sẽ mở, sửa và chia sẻ được { $count } mục trong số này.
transfer-hidden = Có quy tắc ẩn { $count } mục với { $name }: { $names }. Dù là chủ sở hữu, họ vẫn không mở hay sửa được.
transfer-agents = Có { $count } trợ lý: { $names }. Trợ lý nào chạy trên máy chủ riêng sẽ mất địa chỉ, mã truy cập và các quyền mọi người đã cấp, và ngừng chạy cho tới khi { $name } thiết lập lại.
transfer-owned = { $count } mục khác đã thuộc về { $name } từ trước.
transfer-gone = { $count } mục khác vừa bị xóa hoặc đã được bàn giao nên không được tính.
transfer-anyway = Vẫn chuyển { $count } mục
transfer-only-open = Chuyển { $count } mục còn lại
transfer-inactive = { $name } đang bị tạm khóa hoặc vô hiệu hóa nên sẽ không mở được gì. Hãy chọn một người đang hoạt động.
transfer-all-owned = Những mục bạn chọn đã thuộc về { $name } từ trước.
transfer-all-gone = Những mục bạn chọn vừa bị xóa hoặc đã được bàn giao. Hãy tải lại trang.
transfer-done = { $count } tài nguyên đã thuộc về { $name }
